"""Delimited tables, JSON, fastText and plain lines."""

import json

import pandas
import pytest

import shiwake

TEXTS, LABELS = ["late, again", "返金して"], ["shipping", "請求"]
FRAME = pandas.DataFrame({"text": TEXTS, "label": LABELS})
RECORDS = FRAME.to_dict("records")


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        return shiwake.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
@pytest.mark.parametrize(
    "table",
    [
        "text;label\nlate, again;shipping\n返金して;請求",
        "text\tlabel\nlate, again\tshipping\n返金して\t請求",
        "text|label\nlate, again|shipping\n返金して|請求",
        "sep=;\ntext;label\nlate, again;shipping\n返金して;請求",
        'Comments\n\ntext,label\n"late, again",shipping\n返金して,請求',
        '問い合わせ一覧,\nSubject,March\n本文,分類\n"late, again",shipping\n返金して,請求',
        '\n\ntext,label\n\n"late, again",shipping\n,\n  \n返金して,請求\n\n',
        'text,label,\n"late, again",shipping\n返金して,請求,',
        'text,label\n"late, again",shipping,\n返金して,請求,',
        'label, text\nshipping, "late, again"\n請求, 返金して',
        'No, Inquiry, , label\n, via, text, \n1, a, "late, again", shipping\n2, b, 返金して, 請求',
        ',text,label\n0,"late, again",shipping\n1,返金して,請求',
        '\ufefftext,label\n"late, again",shipping\n\ufefftext,label\n返金して,請求',
    ],
)
def test_a_table_is_read_however_it_is_laid_out(read, name, table):
    data = read(name, table)
    assert (data.texts, data.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("separator", ",\t")
def test_cells_may_be_long_or_hold_line_breaks(read, separator):
    long = "長い" * 500_000
    data = read("a.csv", f'Title\ntext,label\n"one\r\n\ntwo",a\n{long},b\n'.replace(",", separator))
    assert (data.texts, data.row_numbers) == (["one\r\n\ntwo", long], [3, 4])
    assert data.notes[1:] == ["The header is row 2; what is above it, from row 1, was passed over."]


@pytest.mark.parametrize("hint", ["", "sep=,\n"])
def test_rows_are_numbered_as_a_spreadsheet_shows_them(read, hint):
    data = read("a.csv", hint + 'text,label\n"a\nb\nc",x\n\n"d\ne",\nf,y\n')
    assert data.row_numbers == [2, 5]
    assert "with an empty label (row 4)" in data.notes[-1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'text,label\nok,a\n"open,b\nok,a\n', "line 3: a double quote"),
        ("a.csv", 'text,label\n"open,b\nok,a\n"ok",a\n', "line 2: a double quote .* line 4"),
        ("a.csv", 'text,label\n"say \\"hi\\"",b\n', "line 2: a double quote"),
        ("a.tsv", '"text"\t"label"\n"open\t"b"\n"ok"\t"a"\n', "line 2: a double quote"),
        ("a.csv", "text,label\nok,a\nlate, again,b\n", "line 3: this row has 3 cells where"),
        ("a.csv", "text,label\nok,a\nlate, again,\n", "line 3: this row has 3 cells where"),
        ("a.csv", "text,label\nbroken\nline,a\n", "line 2: this row has 1 cell where"),
        ("a.csv", 'text,label\n"a\nb\nc",a\nlate, again,b\n', "line 5: this row has 3 cells"),
        ("a.csv", 'sep=,\ntext,label\n"a\nb",a\n"open,b\n', "line 5: a double quote"),
        ("a.txt", "text\tlabel\nok\ta\tb\n", "line 2: this row has 3 cells where"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b",\n{"text": "c"}', "line 3: broken JSON"),
        ("a.jsonl", '{"text": "a\n{"text": "b"}', "line 1: broken JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b"} x', "line 2: broken JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b", "text": "c"}', "line 2: .*appears twice"),
        ("a.jsonl", '{"text": "a"}\n[1]', "line 2: each row must be a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"id": ' + "9" * 5000 + "}", "line 2: broken JSON"),
        ("a.json", '[\n{"text": "a"}\n{"text": "b"}]', "line 3: broken JSON"),
        ("a.json", '[\n{"text": "a"},\n{"text":\n', "line 4: broken JSON"),
        ("a.json", '[{"text": "a"}]\n[{"text": "b"}]', "line 2: broken JSON"),
    ],
    ids=lambda value: value[:40],
)
def test_a_fault_is_named_with_its_file_and_line(read, name, text, message):
    with pytest.raises(shiwake.DataError, match=f"{name}, {message}"):
        read(name, text)


@pytest.mark.parametrize(
    "texts", [['"Great" film', 'a 5" disk'], ['"opens here', "middle", 'closes here"']]
)
def test_quotes_in_unquoted_tsv_are_text(read, texts):
    assert read("a.tsv", "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts)).texts == texts


@pytest.mark.parametrize(
    "text",
    [
        'text,label\nok,a\n"opens,a\na disk of 5",b\n',
        'text,label\r\nok,b\r\n"opens,a\r\nmiddle,\r\na disk of 5",b\r\nlater,a\r\n',
        'text,label\nok,0\n"opens,0\na disk of 5",1\n',
        'label;text\na;ok\nb;"opens\na;a disk of 5"\n',
        'id,text\n1,ok\n2,"opens\n3,a disk of 5"\n4,ok\n',
    ],
)
def test_rows_that_stray_quotes_merged_are_an_error(read, text):
    with pytest.raises(shiwake.DataError, match=r"line 3: a double quote .* rows of their own"):
        read("a.csv", text, labelled="label" in text)


@pytest.mark.parametrize("text", ["Is it late?\nno, it is lost", "Is it late?\nno,"])
def test_a_label_that_starts_a_line_of_prose_is_no_row(read, text):
    assert read("a.csv", f'label,text\nno,ok\nyes,"{text}"\n').texts == ["ok", text]


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("text,label\nok,a\n{},b\n", "Hi,Bob\nthanks"),
        ("text,label\nok,5\n{},1\n", "It costs 1,5\nthanks"),
        ("id,text\n1,ok\n2,{}\n3,ok\n", "請求額\n3,000円"),
        ("id,text\n1,ok\n2,{}\n", "請求額\n1,000円"),
    ],
)
def test_a_cell_that_only_looks_like_rows_is_read_and_pointed_out(read, table, text):
    data = read("a.csv", table.format(f'"{text}"'), labelled="label" in table)
    assert data.texts[1] == text
    assert data.notes[-1].endswith("stray double quote in row 3.")


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("labels", [["ham", "question", "ham"], ["question", "ham", "question"]])
def test_a_table_with_no_header_needs_positions(read, name, labels):
    table = "".join(f"{label}\tmessage {n}\n" for n, label in enumerate(labels))
    with pytest.raises(shiwake.DataError, match=r"no header .*--text-column"):
        read(name, table)
    assert read(name, table, text_column=2, label_column=1).labels == labels


def test_one_column_keeps_its_commas_and_empty_texts(read):
    data = read("a.csv", 'text\nlate, again\n\n"a\nb"\n""\n', labelled=False)
    assert data.texts == ["late, again", "", "a\nb", ""]


def test_one_column_with_no_header_is_not_robbed_of_a_row(read):
    with pytest.raises(shiwake.DataError, match="--reader"):
        read("a.csv", "late\nrefund\n", labelled=False)
    assert read("a.csv", "late\nrefund\n", labelled=False, reader="lines").texts[0] == "late"


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=orient) for orient in ["records", "columns", "index", "split"]),
        FRAME.to_json(orient="table", indent=2),
        FRAME.to_json(orient="records", lines=True),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"title": "Tickets", "count": 2, "tickets": RECORDS}),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=lambda text: text[:30],
)
def test_json_is_read_in_the_shapes_that_tables_are_saved_in(read, name, text):
    data = read(name, text)
    assert (data.texts, data.labels) == (TEXTS, LABELS)


def test_json_rows_are_unchanged_and_know_their_lines(read):
    rows = [{"text": "a\ud83d", "meta": {"tags": [1]}}, {"text": 7, "extra": None}]
    data = read("a.json", json.dumps(rows, indent=1), labelled=False)
    assert (data.rows, data.row_numbers, data.texts) == (rows, [2, 10], ["a\ud83d", "7"])
    assert data.columns == ["text", "meta", "extra"]
    assert read("a.json", '["a", "b"]', labelled=False).texts == ["a", "b"]


def test_json_with_two_tables_is_ambiguous(read):
    with pytest.raises(shiwake.DataError, match="'train' and 'test'"):
        read("a.json", json.dumps({"train": RECORDS, "test": RECORDS}))


@pytest.mark.parametrize("reader", ["json", "jsonl"])
def test_json_nesting_has_a_limit(read, reader):
    def nested(depth):
        text = '{"text": "a", "label": "b", "deep": ' + "[" * depth + "]" * depth + "}"
        return read("a.json", text, reader=reader)

    assert nested(99).texts == ["a"]
    for depth in 100, 100_000:
        with pytest.raises(shiwake.DataError, match=r"line 1: .*nested more than 100 deep"):
            nested(depth)


def test_fasttext_labels_may_be_several_and_anywhere(read):
    data = read("a.train", "__label__a __label__b one two\nthree __label__007\nno label\n")
    assert (data.texts, data.labels) == (["one two", "three"], [["a", "b"], ["007"]])


@pytest.mark.parametrize(
    "lines",
    [
        ["late again", "", "返金して\u2028ください", " "],
        ["Hello, question"],
        ["late, again", "refund, please"],
        ["[urgent] help", "{name} is wrong"],
        ['"Great" film', "text", "question"],
    ],
)
def test_plain_lines_are_kept_one_for_one(read, lines):
    text = "".join(f"{line}\r\n" for line in lines)
    assert read("a.txt", text, labelled=False).texts == lines
    with pytest.raises(shiwake.DataError, match="no labels"):
        read("a.txt", text)


def test_a_fasttext_label_may_hold_a_wide_space(read):
    data = read("a.txt", "__label__配送\u3000遅延 届かない\n")
    assert (data.texts, data.labels) == (["届かない"], ["配送\u3000遅延"])


def test_lines_that_start_with_a_code_are_labelled(read):
    data = read("a.txt", "LOC:city Where is it ?\nNUM:date When was it ?\n" * 3)
    assert (data.texts[1], data.labels[:2]) == ("When was it ?", ["LOC:city", "NUM:date"])


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "columns",
    [{}, {"text_column": 2, "label_column": 1}, {"text_column": "a", "label_column": "b"}],
)
def test_other_labelled_lines_get_advice_that_works(read, name, columns):
    lines = "spam win a prize\nham see you soon\n" * 3
    with pytest.raises(shiwake.DataError, match="'label-lines' to --reader") as refusal:
        read(name, lines, **columns)
    assert not columns or "--text-column" not in str(refusal.value)
    data = read(name, lines, reader="label-lines")
    assert (data.texts[0], data.labels[:2]) == ("win a prize", ["spam", "ham"])


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(("name", "advice"), [("a.arff", "save it as CSV"), ("a.yml", "to JSON")])
def test_a_format_that_is_not_read_says_how_to_convert_it(read, name, advice, labelled):
    with pytest.raises(shiwake.DataError, match=advice):
        read(name, "@relation a\n- text: late\n", labelled=labelled)


def test_a_text_file_with_tabs_or_a_plain_header_is_a_table(read):
    assert read("a.txt", "本文\n遅い\n", labelled=False).texts == ["遅い"]
    with pytest.raises(shiwake.DataError, match="'番号' and 'メモ'"):
        read("a.txt", "番号\tメモ\n1\t遅い\n", labelled=False)
    assert read("a.txt", "番号\tメモ\n1\t遅い\n", labelled=False, text_column="メモ").texts == [
        "遅い"
    ]
