"""Apache Parquet."""

from collections.abc import Iterator

from shiwake import MissingDependencyError, Row, ShiwakeError, Source, listed


class ParquetReader:
    """An Apache Parquet table. It needs the extra `parquet`."""

    suffixes = (".parquet", ".pq")

    def recognize(self, source: Source) -> float:
        return source.data.startswith(b"PAR1\x15")

    def read(self, source: Source) -> Iterator[Row]:
        try:
            import pyarrow
            from pyarrow.parquet import ParquetFile
        except ModuleNotFoundError as error:
            raise MissingDependencyError(
                f"Reading {source.name} needs pyarrow: pip install 'shiwake[parquet]'"
            ) from error

        source.unit = "row"
        data = source.data
        try:
            file = ParquetFile(pyarrow.BufferReader(data), page_checksum_verification=True)
            names = source.header = file.schema_arrow.names
            if len(set(names)) < len(names):
                raise ValueError(f"two columns have one name: {listed(names)}")
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            declared = sum(group.total_byte_size + group.num_rows for group in groups)
            source.limit_unpacking(len(data), declared)
            # Repeated values are stored once, so the true size shows only as they are read.
            number = unpacked = 0
            for batch in file.iter_batches(1024, use_threads=False):
                batch.validate(full=True)
                unpacked += batch.nbytes
                source.limit_unpacking(len(data), unpacked)
                yield from enumerate(batch.to_pylist(), number + 1)
                number += len(batch)
            if number != file.metadata.num_rows:
                raise ValueError(f"it has {number} of its {file.metadata.num_rows} rows")
        except ShiwakeError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            raise source.error(f"it is not a sound Parquet file ({str(error).strip()}).") from error
