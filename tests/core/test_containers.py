"""Rows from pandas, polars and pyarrow, and models in file objects."""

import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import shiwake
from shiwake import TextClassifier

TABLES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "batch": pa.record_batch,
    "stream": lambda columns: pa.table(columns).to_reader(),
    "indexed": lambda columns: pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=True),
}
COLUMNS = {
    "list": list,
    "numpy": lambda values: np.array(values, object),
    "pandas series": pd.Series,
    "pandas strings": lambda values: pd.Series(values, dtype="string"),
    "polars series": pl.Series,
    "arrow array": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([values[:1], values[1:]]),
    "arrow categories": lambda values: pa.array(values).dictionary_encode(),
    **{name: lambda values, make=make: make({"x": values}) for name, make in TABLES.items()},
}
TEXTS, LABELS = ["red wine", "green tea", None, "white wine"], ["wine", "tea", "tea", "wine"]
FILLED = [text or "" for text in TEXTS]


@pytest.fixture(scope="module")
def model():
    return TextClassifier("fast").fit(FILLED, LABELS)


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_a_column_is_as_a_list_and_a_missing_text_is_empty(model, make):
    own = TextClassifier("fast").fit(make(TEXTS), make(LABELS))
    assert own.classify_many(make(TEXTS)) == model.classify_many(FILLED)
    assert own.classify(None).label is None
    with pytest.raises(shiwake.DataError, match="label at position 2 is missing"):
        own.fit(make(FILLED), make(TEXTS))


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_a_table_gives_its_text_and_fields(make):
    columns = {"id": [1, 2, 3, 4], "text": TEXTS, "size": [1.5, None, 2.0, 3.0]}
    rows = TextClassifier(fields=["size"]).schema.rows(make(columns))
    assert (rows, rows.fields) == (FILLED, {"size": columns["size"]})
    with pytest.raises(shiwake.DataError, match="columns are 'id', 'text' and 'size'"):
        TextClassifier(fields=["cost"]).fit(make(columns), LABELS)


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_a_table_of_labels_keeps_its_names(make):
    flags = make({"wine": [1, 0, 0, 1], "red": [1, 0, 0, 0]})
    assert TextClassifier("fast").fit(TEXTS, flags).classes_.tolist() == ["wine", "red"]
    levels = make({"kind": LABELS, "colour": ["red", "green", "green", "white"]})
    assert "wine > red" in TextClassifier("fast").fit(TEXTS, levels).classes_


@pytest.mark.parametrize("name", ["lazy", "arrow", "stream"])
def test_experiments_take_tables(english, name):
    def given():
        return TABLES[name]({"text": english[0]}), TABLES[name]({"label": english[1]})

    own, plain = (shiwake.compare(["fast"], *data, folds=2) for data in (given(), english))
    assert own.results["fast"].mean == plain.results["fast"].mean
    assert list(shiwake.audit(*given(), "fast")) == list(shiwake.audit(*english, "fast"))


def test_a_file_object_holds_what_a_path_does_and_stays_open(model, tmp_path):
    model.save(tmp_path / "model")
    (buffer := io.BytesIO()).write(b"before")
    model.save(buffer)
    assert buffer.getvalue() == b"before" + (tmp_path / "model").read_bytes()
    buffer.seek(len(b"before"))
    assert_array_equal(shiwake.load(buffer).predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert not buffer.closed
    with gzip.open(tmp_path / "model.gz", "wb") as file:
        model.save(file)
    with gzip.open(tmp_path / "model.gz") as file:
        assert shiwake.load(file).classify("tea") == model.classify("tea")


def test_a_file_with_no_buffer_gets_the_whole_model(model):
    class Socket(io.RawIOBase):
        def write(self, content):
            return received.write(content[:100])

    received = io.BytesIO()
    model.save(Socket())
    model.save(whole := io.BytesIO())
    assert received.getvalue() == whole.getvalue()


def test_what_is_no_binary_file_gets_a_short_error(model):
    model.save(buffer := io.BytesIO())
    (closed := io.BytesIO()).close()
    for use, given, cause in [
        (shiwake.load, buffer.getvalue(), "io.BytesIO"),
        (shiwake.load, io.BytesIO(buffer.getvalue()[:99]), "<BytesIO> is not a shiwake model"),
        (shiwake.load, buffer, "nothing left to read"),
        (shiwake.load, closed, "closed"),
        (model.save, closed, "closed"),
        (shiwake.load, io.StringIO(), '"rb"'),
        (shiwake.load, None, "not NoneType"),
        (model.save, io.StringIO(), '"wb"'),
    ]:
        with pytest.raises(shiwake.ModelFileError, match=cause) as caught:
            use(given)
        assert len(str(caught.value)) < 120
