import numpy as np
import pandas as pd
import pytest

import shiwake


@pytest.fixture
def read(tmp_path):
    def read(*contents, **options):
        paths = [tmp_path / f"{number}.csv" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding="utf-8")
        return shiwake.read(*paths, **options)

    return read


def test_fields_match_in_any_case_or_width_in_each_file(read):
    data = read(
        "text,ＰＲＩＣＥ,label\na,1,x\n", "Price (yen),label,text\n2,y,\n", fields=["price"]
    )
    assert (data.texts, data.labels) == (["a", ""], ["x", "y"])
    assert shiwake.TextClassifier(fields=["price"]).schema.rows(data).fields == {
        "price": ["1", "2"]
    }


def test_a_file_may_have_only_fields(read):
    data = read("Sales\nsize,churn\n3,yes\n,no\n4,\n", fields="size")
    assert (data.texts, data.labels, data.fields) == (["", ""], ["yes", "no"], {"size": ["3", ""]})
    assert "no text, fields from 'size', labels from 'churn'" in data.notes[0]
    assert read("3,yes\n4,no\n", fields=["1"], label_column=2).fields == {"1": ["3", "4"]}


def test_an_empty_list_of_text_columns_reads_no_text(read):
    assert read("title,n,label\na,1,x\n", fields=["n"], text_column=[]).texts == [""]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label,who\na,x,y\n", {"fields": ["Label"]}, "cannot also be a field"),
        ("text,category,who\na,x,y\n", {"fields": ["category"]}, "cannot also be a field"),
        ("text,y\na,x\n", {"fields": ["y"], "label_column": "Y"}, "give the answer away"),
        ("text,label\na,x\n", {"fields": ["cost"]}, "no column for the field 'cost'"),
        ("Cost,COST,label\n1,2,x\n", {"fields": ["cost"]}, "could each be the field"),
    ],
)
def test_doubtful_fields_are_refused(read, content, options, message):
    with pytest.raises(shiwake.DataError, match=message):
        read(content, **options)


def test_the_label_of_a_dataset_is_no_field(read):
    data = read("text,label\na,x\nb,y\n")
    with pytest.raises(shiwake.DataError, match="give the answer away"):
        shiwake.TextClassifier(fields=["LABEL"]).fit(data, data.labels)


@pytest.mark.parametrize("form", ["frame", "dicts", "read", "read without fields"])
@pytest.mark.parametrize("columns", [["text", "size", "assignee"], ["size", "assignee"]])
def test_an_unnamed_column_cannot_leak_the_answer(read, form, columns):
    random = np.random.default_rng(0)
    labels = random.choice(["alpha", "omega"], 200)
    table = {"text": random.choice(["a", "b"], 200), "size": random.random(200), "assignee": labels}
    data = pd.DataFrame(table)[columns]
    if form == "dicts":
        data = data.to_dict("records")
    elif form != "frame":
        content = data.assign(label=labels).to_csv(index=False)
        options = {"fields": ["size"]} if form == "read" else {}
        if "text" not in columns and not options:
            content = data[["assignee"]].assign(label=labels, id=1).to_csv(index=False)
        data = read(content, **options)
    field = "size" if "size" in getattr(data, "columns", columns) else "id"
    assert shiwake.TextClassifier(fields=[field]).fit(data, labels).score(data, labels) < 0.7
    assert shiwake.TextClassifier(fields=["assignee"]).fit(data, labels).score(data, labels) == 1


def test_a_leftover_column_never_stands_in_for_a_models_text(read):
    frame = pd.DataFrame({"text": ["a", "b"], "n": [1, 2]})
    model = shiwake.TextClassifier(fields=["n"]).fit(frame, [0, 1])
    without = frame.rename(columns={"text": "assignee"})
    for data in (without, read(without.to_csv(index=False), fields=["n"], labelled=False)):
        with pytest.raises(shiwake.DataError, match="Name the text column"):
            model.predict(data)


def test_the_models_text_column_holds_unless_read_was_told_another(read):
    schema = shiwake.TextClassifier(fields=["n"], text_column="notes").schema
    content = "title,notes,n,label\na,b,1,x\n"
    assert schema.rows(read(content, fields=["n"])) == ["b"]
    assert schema.rows(read(content, fields=["n"], text_column="title")) == ["a"]


def test_gaps_of_every_kind_become_none():
    frame = pd.DataFrame({"A": [1.5, np.nan], 0: pd.array([1, None]), "c": ["NA", ""]})
    rows = shiwake.TextClassifier(fields=["a", 0, "c"]).schema.rows(frame)
    assert rows.fields == {"a": [1.5, None], "0": [1, None], "c": ["NA", None]}


def test_a_model_with_fields_refuses_bare_texts_and_doubled_columns():
    schema = shiwake.TextClassifier(fields=["n"]).schema
    with pytest.raises(shiwake.DataError, match="needs the fields 'n'"):
        schema.rows(["a text"])
    with pytest.raises(shiwake.DataError, match="2 columns called 'n'"):
        schema.rows(pd.DataFrame([[1, 2]], columns=["n", "n"]))
