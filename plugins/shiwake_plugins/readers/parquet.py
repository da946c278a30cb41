"""Apache Parquet."""

import io
import re
from collections.abc import Iterator
from typing import Any

from shiwake import MissingDependencyError, ShiwakeError, Source
from shiwake.plugin import NumberedRow, listed
from shiwake_plugins.readers.nested import with_nested_columns

MAX_BATCH_ROWS = 1024
MAX_BATCH_BYTES = 2**20
PANDAS_INDEX = re.compile(r"__index_level_\d+__")


class ParquetReader:
    """An Apache Parquet table. It needs the extra `parquet`."""

    suffixes = (".parquet", ".pq")

    def recognize(self, source: Source) -> float:
        return source.startswith(b"PAR1\x15")

    def read(self, source: Source) -> Iterator[NumberedRow]:
        try:
            import pyarrow
            from pyarrow.parquet import ParquetFile
        except ModuleNotFoundError as error:
            raise MissingDependencyError(
                f"Reading {source.name} needs the parquet extra. "
                'In your clone of shiwake, run pip install ".[parquet]"'
            ) from error

        source.unit = "row"
        with source.open() as stream:
            try:
                file = ParquetFile(
                    stream,
                    buffer_size=MAX_BATCH_BYTES // 16,  # Or it takes in a whole group of rows.
                    pre_buffer=False,
                    page_checksum_verification=True,
                )
                rows = _parquet_rows(file, stream.seek(0, io.SEEK_END), source)
                yield from with_nested_columns(rows, source)
            except ShiwakeError:
                raise
            except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
                cause = str(error).strip()
                raise source.error(f"it is not a sound Parquet file ({cause}).") from error


def _parquet_rows(file: Any, packed: int, source: Source) -> Iterator[NumberedRow]:
    import pyarrow

    fields = [field for field in file.schema_arrow if not PANDAS_INDEX.fullmatch(field.name)]
    schema = pyarrow.schema(map(_without_nanoseconds, fields))
    names = source.header = schema.names
    if len(set(names)) < len(names):
        raise ValueError(f"two columns have one name: {listed(names)}")
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    declared = sum(group.total_byte_size + group.num_rows for group in groups)
    source.limit_unpacking(packed, declared, streamed=True)
    batch_size = MAX_BATCH_BYTES * file.metadata.num_rows // max(declared, 1)
    # Repeated values are stored once, so the true size shows only as they are read.
    number = unpacked = 0
    for batch in file.iter_batches(max(1, min(batch_size, MAX_BATCH_ROWS)), use_threads=False):
        batch.validate(full=True)
        unpacked += batch.nbytes
        source.limit_unpacking(packed, unpacked, streamed=True)
        yield from enumerate(batch.select(names).cast(schema, safe=False).to_pylist(), number + 1)
        number += len(batch)
    if number != file.metadata.num_rows:
        raise ValueError(f"it has {number} of its {file.metadata.num_rows} rows")


def _without_nanoseconds(field: Any) -> Any:
    """Python's times stop at microseconds, and pyarrow needs pandas for anything finer."""
    import pyarrow
    from pyarrow import types

    kind = field.type
    if types.is_struct(kind):
        kind = pyarrow.struct(map(_without_nanoseconds, kind))
    elif types.is_list(kind) or types.is_large_list(kind):
        kind = pyarrow.large_list(_without_nanoseconds(kind.value_field))
    elif getattr(kind, "unit", None) == "ns":
        if types.is_timestamp(kind):
            kind = pyarrow.timestamp("us", kind.tz)
        else:
            kind = pyarrow.duration("us") if types.is_duration(kind) else pyarrow.time64("us")
    return field.with_type(kind)
