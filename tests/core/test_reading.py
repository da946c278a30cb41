"""Columns, labels and the rows that are left out."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        if not isinstance(content, str):
            content, name = "\n".join(map(json.dumps, content)), "data.jsonl"
        (tmp_path / name).write_bytes(content.encode())
        return shiwake.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "header",
    [
        "text,label",
        " Text ,LABEL",
        "ＴＥＸＴ,Ｌａｂｅｌ",
        "本文,カテゴリ",
        "ﾃｷｽﾄ,ﾗﾍﾞﾙ",
        "お問い合わせ内容（必須）,種別",
        "Review Text,Sentiment",
        "text,department",
        "memo,label",
    ],
)
def test_columns_are_found_by_their_usual_names(read, header):
    data = read(f"id,{header}\n1,late again,shipping\n")
    assert (data.texts, data.labels) == (["late again"], ["shipping"])
    text, label = (name.strip() for name in header.split(","))
    assert f"text from {text!r}, labels from {label!r}" in data.notes[0]


@pytest.mark.parametrize("header", ["subject,body,category", "件名,本文,分類"])
def test_a_subject_is_joined_to_its_body(read, header):
    data = read(f"{header}\nLate,Still waiting,a\n,No subject,b\nNo body,,a\n")
    assert data.texts == ["Late\nStill waiting", "No subject", "No body"]


def test_a_column_called_text_stands_alone(read):
    assert read("subject,text,label\nMaths,Add two,easy\n").texts == ["Add two"]


@pytest.mark.parametrize("columns", [["b", "a"], ("Ｂ", " A"), [2, "1"]])
def test_named_columns_are_joined_in_the_order_given(read, columns):
    data = read("a,b,c,text\none,two,x,no\n", text_column=columns, label_column="C")
    assert (data.texts, data.labels) == (["two\none"], ["x"])


@pytest.mark.parametrize(
    ("header", "option"),
    [
        ("comment,message,label", "--text-column (text_column= in Python)"),
        ("text,text,label", "--text-column"),
        ("foo,bar,label", "--text-column"),
        ("text,topic,intent", "--label-column (label_column= in Python)"),
        ("text,foo,bar", "--label-column"),
        ("text,id,date", "--label-column"),
        ("text,predicted,confidence", "--label-column"),
        ("text,top,ID", "--label-column"),
        ("foo,bar,baz", "--text-column"),
    ],
)
def test_an_ambiguity_lists_the_columns_and_the_option(read, header, option):
    with pytest.raises(shiwake.DataError) as caught:
        read(f"{header}\n1,2,3\n")
    for expected in ["data.csv", option, *map(repr, header.split(","))]:
        assert expected in str(caught.value)


def test_predictions_are_labels_only_when_named(read):
    table = "text,category,predicted,confidence\nhello,a,b,0.9\n"
    assert read(table).labels == ["a"]
    assert read(table, label_column="predicted").labels == ["b"]


def test_a_wrong_choice_of_columns_is_refused(read):
    with pytest.raises(shiwake.DataError, match=r"no column called 'txet'.*'text' and 'label'"):
        read("text,label\nhello,a\n", text_column="txet")
    with pytest.raises(shiwake.DataError, match="both the text and the label"):
        read("text,label\nhello,a\n", text_column="text", label_column="text")


def test_labels_in_text_files_stay_strings(read):
    labels = ["NA", "None", "null", "007", "1.0", "true", "nan"]
    assert read("text,label\n" + "".join(f"hello,{label}\n" for label in labels)).labels == labels


def test_marks_stored_apart_do_not_make_another_label(read):
    data = read("text,label\na,バグ\nb,ハ\u3099ク\u3099\nc,大\ufa10\n")
    assert data.labels == ["バグ", "バグ", "大\ufa10"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([0, 1], [0, 1]),
        ([False, True], [False, True]),
        ([0.0, 1.0, float("nan"), None], [0, 1]),
        (["0", " a "], ["0", "a"]),
        ([1, "1", "a"], ["1", "1", "a"]),
        ([["a", "b", "a"], "c", []], [["a", "b"], ["c"]]),
        ([[0, 2], [1]], [[0, 2], [1]]),
    ],
)
def test_json_labels_keep_their_type_unless_types_are_mixed(read, given, expected):
    assert repr(read([{"text": "hi", "label": label} for label in given]).labels) == repr(expected)


def test_a_cell_is_split_only_at_a_named_separator(read):
    table = "text,tags\none,a; b;\ntwo,c\nthree,;\n"
    assert read(table).labels == ["a; b;", "c", ";"]
    assert read(table, label_separator=";").labels == [["a", "b"], ["c"]]


@pytest.mark.parametrize("row", [{"text": ["a"], "label": "x"}, {"text": "a", "label": {"x": 1}}])
def test_a_value_that_is_no_text_or_label_is_refused(read, row):
    with pytest.raises(shiwake.DataError, match=r"data\.jsonl, line 2: '(text|label)' holds"):
        read([{"text": "fine", "label": "x"}, row])


GAPS = "id,text,label\n000007,one,a\n2,two,\n\n4,  ,b\nid,text,label\n5,five,b\n,,\n\n"


def test_training_leaves_rows_out_and_says_which(read):
    data = read(GAPS)
    assert (data.texts, data.labels, data.row_numbers) == (["one", "five"], ["a", "b"], [2, 7])
    assert data.columns == ["id", "text", "label"]
    assert data.rows[0] == {"id": "000007", "text": "one", "label": "a"}
    assert data.notes[1:] == [
        "Left out 1 row with an empty label (row 3).",
        "Left out 1 row with no text or label (row 4).",
        "Left out 1 row with an empty text (row 5).",
        "Left out 1 row with the header repeated (row 6).",
    ]


def test_prediction_keeps_every_row_in_its_place(read):
    data = read(GAPS, labelled=False)
    assert data.texts == ["one", "two", "", "  ", "text", "five"]
    assert (data.labels, data.row_numbers) == ([], [2, 3, 4, 5, 6, 7])


@pytest.mark.parametrize("table", ["", "text,label\n", "text,label\nhello,\n"])
def test_only_training_needs_a_labelled_row(read, table):
    assert len(read(table, labelled=False)) == table.count("hello")
    with pytest.raises(shiwake.DataError, match=r"data\.csv: .*no row"):
        read(table)


def test_each_file_has_its_own_columns(tmp_path):
    (tmp_path / "a.csv").write_bytes("本文,分類\n遅い,1\n".encode())
    (tmp_path / "b.jsonl").write_text('{"text": "late", "label": 1}')
    data = shiwake.read(tmp_path / "a.csv", str(tmp_path / "b.jsonl"))
    assert (data.texts, data.labels) == (["遅い", "late"], ["1", "1"])
    assert data.columns == ["本文", "分類", "text", "label"]


@pytest.mark.parametrize("paths", [(), (["a.csv"],), (None,), ("",)])
def test_paths_are_needed(paths):
    with pytest.raises(shiwake.SettingsError, match="as a path"):
        shiwake.read(*paths)


@given(st.lists(st.tuples(st.text(max_size=3), st.sampled_from(["", " ", "a", "b "])), max_size=8))
def test_every_row_is_either_kept_or_counted(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "counted.jsonl"
    pairs = [("hello", "a"), *pairs]
    path.write_text("\n".join(json.dumps({"text": text, "label": label}) for text, label in pairs))
    data = shiwake.read(path)
    left_out = sum(int(note.split()[2]) for note in data.notes if note.startswith("Left out"))
    assert len(data) + left_out == len(pairs)
    kept = [pairs[number - 1] for number in data.row_numbers]
    assert kept == [(text, label) for text, label in pairs if text.strip() and label.strip()]
    assert shiwake.read(path, labelled=False).texts == [text for text, _ in pairs]


class Pairs:
    suffixes = (".pairs",)

    def recognize(self, source):
        return float(next(source.lines(), "").count("=>"))

    def read(self, source):
        for number, line in enumerate(source.lines(), 1):
            if "=>" not in line:
                raise source.error("there is no arrow.", number)
            yield number, dict(zip(["text", "label"], line.split("=>"), strict=True))


def registry_with(factory):
    class Plugin:
        @shiwake.hookimpl
        def shiwake_readers(self):
            return {"pairs": factory}

    registry = shiwake.Registry(discover=False)
    registry.register(Plugin())
    return registry


@pytest.mark.parametrize(("name", "reader"), [("a.PAIRS", None), ("a", None), ("a.csv", "pairs")])
def test_a_strangers_reader_is_found_by_suffix_content_or_name(read, name, reader):
    options = {"reader": reader, "registry": registry_with(Pairs)}
    data = read("\ufeff遅い=>配送\n", name, **options)
    assert (data.texts, data.labels) == (["遅い"], ["配送"])
    with pytest.raises(shiwake.DataError, match="line 2: there is no arrow"):
        read("a=>b\nc\n", name, **options)


def test_the_core_knows_no_format_itself(read):
    with pytest.raises(shiwake.DataError, match=r"--reader .*'pairs'"):
        read("text,label\nhello,a\n", registry=registry_with(Pairs))


def test_a_reader_that_is_unknown_or_cannot_read_is_named(read):
    with pytest.raises(shiwake.SettingsError, match="Did you mean 'csv'"):
        read("", reader="cvs")
    with pytest.raises(shiwake.PluginError, match=r"'pairs'.*read"):
        read("", reader="pairs", registry=registry_with(lambda: object()))
    with pytest.raises(shiwake.DataError, match=r"name its format.*'pairs'.*have read"):
        read("", registry=registry_with(lambda: object()))
