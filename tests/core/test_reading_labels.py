"""Labels as people write them. The tables are model-written."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake
from shiwake import DataError


@pytest.fixture
def table(tmp_path):
    """Reads a CSV file with a text, and the given label cells, in each row."""

    def table(cells, header=("label",), **options):
        rows = [[cell] if isinstance(cell, str) else cell for cell in cells]
        with (tmp_path / "data.csv").open("w", encoding="utf-8", newline="") as file:
            numbered = ([f"ticket {number}", *row] for number, row in enumerate(rows))
            csv.writer(file).writerows([["text", *header], *numbered])
        named = {"label_column": header} if header[1:] else {}
        return shiwake.read(tmp_path / "data.csv", **named | options)

    return table


@pytest.fixture
def records(tmp_path):
    def records(labels, **options):
        lines = (json.dumps({"text": "hello", "label": label}) for label in labels)
        (tmp_path / "data.jsonl").write_text("\n".join(lines))
        return shiwake.read(tmp_path / "data.jsonl", **options)

    return records


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        (["iot家電", "IoT家電", "IoT家電", "ＩｏＴ家電"], "IoT家電"),
        (["Spam", "spam", "spam "], "spam"),
        (["ハム", "ﾊﾑ"], "ハム"),
        (["card fee", "card\u00a0fee", "card  fee", "card\u3000fee"], "card fee"),
        (["配送", "配\u200d送", "配送\ufe00"], "配送"),
        (["1.0", "1.0", "1"], "1"),
        (["True", "true", "TRUE"], "True"),
    ],
)
def test_spellings_are_one_label_unless_they_are_to_be_exact(table, cells, label):
    data = table([*cells, "other"])
    assert data.labels == [label] * len(cells) + ["other"]
    assert f"as {label!r}. To keep such labels apart, give --exact-labels" in data.notes[-1]
    assert table(cells, exact_labels=True).labels == [cell.strip() for cell in cells]


def test_invisible_characters_are_dropped_from_a_label_that_has_no_other_spelling(table):
    assert table(["\ufeffbill\u00ading\u200b"]).labels == ["billing"]


def test_codes_that_only_look_alike_stay_apart(table):
    assert table(["007", "7", "1.10", "1.1"]).labels == ["007", "7", "1.10", "1.1"]


def test_the_spelling_of_a_model_wins(table):
    assert table(["SPAM", "1.0"], trained_labels=["Spam", "1"]).labels == ["Spam", "1"]
    assert table(["mW", "MW", "MW"], trained_labels=["MW", "mW"]).labels == ["mW", "MW", "MW"]


def test_types_are_merged_with_their_spellings(records):
    assert records([True, "true", "true", 7, "7.0"]).labels == ["true"] * 3 + ["7"] * 2


@pytest.mark.parametrize(
    "cell",
    ["未分類", "-", "ー", "#N/A", "Uncategorized", "？", "N/A", "n.a.", "#NAME?", "<NA>", "\\N"],
)
def test_a_placeholder_is_no_label(table, cell):
    data = table(["a", cell, "b", cell])
    assert (data.labels, data.row_numbers, data.total) == (["a", "b"], [2, 4], 2)
    assert f"Left out 2 rows with {cell!r}" in data.notes[1]
    assert table(["a", cell, "b"], labelled="optional").labels == ["a", None, "b"]
    for options in ({"exact_labels": True}, {"categories": ["a", "b", cell]}):
        assert table(["a", cell, "b"], **options).labels == ["a", cell, "b"]


@pytest.mark.parametrize("cells", [["+", "-", "0"], ["＋", "－", "±"], ["urgent", "-"]])
def test_a_dash_beside_a_plus_or_one_other_label_is_a_label(table, cells):
    assert table(cells).labels == cells


@pytest.mark.parametrize("cells", [["Yes", "No", "N/A"], ["urgent", "N/A"], ["EU", "APAC", "NA"]])
def test_not_applicable_is_a_label_where_it_is_an_answer(table, cells):
    assert table(cells).labels == cells


def test_a_ditto_mark_is_the_label_above(table):
    data = table(["配送", "〃", "同上", "請求", "〃"])
    assert data.labels == ["配送"] * 3 + ["請求"] * 2
    assert "ditto mark" in data.notes[1]
    with pytest.raises(DataError, match="2: 'label' holds '〃', but no row is above it"):
        table(["〃", "配送"])


@pytest.mark.parametrize("form", [repr, json.dumps, tuple, lambda labels: np.array(labels)])
def test_a_printed_list_is_several_labels(table, form):
    labels = [["it's, late", "配送"], ["配送"], ["b", "c"]]
    assert table([str(form(each)) for each in labels]).labels == labels


def test_brackets_alone_make_no_list(table):
    assert table(["[urgent]", "(1)", "{a}"]).labels == ["[urgent]", "(1)", "{a}"]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["a#b", "b#a", "c"], "#"),
        (["a", "b", "c", "a, b", "b, c"], ","),
        (["配送", "請求", "返品", "配送・請求", "返品・請求"], "・"),
    ],
)
def test_combinations_are_refused_until_a_separator_is_named(table, cells, separator):
    with pytest.raises(DataError, match=f"give '{separator}' to --label-separator"):
        table(cells)
    expected = [[part.strip() for part in cell.split(separator)] for cell in cells]
    assert table(cells, label_separator=separator).labels == expected
    assert table(cells, exact_labels=True).labels == cells


def test_a_name_may_have_a_separator_in_it(table):
    cells = ["C#", "F#", "C", "FOOD#PRICE", "FOOD#STYLE", "very good", "good", "R&D", "Sales/Other"]
    assert table(cells).labels == cells


def test_measurements_are_refused(table):
    cells = [f"{number / 7:.2f}" for number in range(400)]
    with pytest.raises(DataError, match="400 different numbers"):
        table(cells)
    assert table(["0.5", "1.5", "2.5"]).labels == ["0.5", "1.5", "2.5"]


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "False"), ("○", ""), ("x", "")])
def test_a_column_for_each_label(table, yes, no):
    data = table([(yes, no, yes), (no, yes, no), (no, no, no), (yes, no, no)], ("a", "b", "c"))
    assert data.labels == [["a", "c"], ["b"], *[[]] * bool(no), ["a"]]
    assert table([(yes, no), (no, yes)], ("a", "b")).labels == ["a", "b"]


def test_lists_of_indicators(table, records):
    flags = [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert records(flags).labels == table(map(str, flags)).labels == [[0], [1, 2], []]
    assert records([[1, 0], [0, 1]]).labels == [0, 1]


def test_columns_that_share_their_names_are_several_labels(table):
    cells = [("a", "b"), ("b", ""), ("c", "a"), ("b", "c")]
    assert table(cells, ("Tag 1", "Tag 2")).labels == [["a", "b"], ["b"], ["c", "a"], ["b", "c"]]


LEVELS = [("配送", "遅延"), ("〃", "その他"), ("請求", "その他"), ("請求", ""), ("", "遅延")]


def test_columns_are_levels(table):
    data = table([*LEVELS, ("", "その他"), ("配送", "未分類"), ("配送", "破損")], ("大", "小"))
    assert [label.parts for label in data.labels] == [
        *(("配送", "遅延"), ("配送", "その他"), ("請求", "その他"), ("請求",)),
        *(("配送", "遅延"), ("配送",), ("配送", "破損")),
    ]
    assert any("1 row with no coarsest label" in note for note in data.notes)


def test_levels_in_the_wrong_order_are_refused(table):
    with pytest.raises(DataError, match="coarser column"):
        table([("late", "post"), ("lost", "post"), ("fee", "money")], ("fine", "coarse"))


MAP = {"biling": "billing", "Old Desk": "delivery", "junk": ""}


@pytest.mark.parametrize("name", ["map.csv", "bare.csv", "map.xlsx", "map.json", "map.txt", None])
def test_a_map_merges_and_retires_labels(table, tmp_path, name):
    path, frame = tmp_path / str(name), pd.DataFrame(MAP.items(), columns=["old", "new"])
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False, engine="xlsxwriter")
    elif path.suffix == ".json":
        path.write_text(json.dumps(MAP))
    else:
        separator = "\t" if path.suffix == ".txt" else ","
        frame.to_csv(path, index=False, header=name == "map.csv", sep=separator)
    data = table(["biling", "billing", "old desk", "junk"], label_map=path if name else MAP)
    assert data.labels == ["billing", "billing", "delivery"]


def test_a_first_pair_that_looks_like_a_header_still_counts(table, tmp_path):
    (tmp_path / "map.csv").write_text("question,topic\nfee,billing\n")
    assert table(["question", "fee"], label_map=tmp_path / "map.csv").labels == ["topic", "billing"]


def test_a_map_takes_whole_paths_too(table):
    data = table(
        LEVELS[:3], ("大", "小"), label_map={"配送 > その他": "請求 > 返金", "遅延": "遅れ"}
    )
    assert data.labels == ["配送 > 遅れ", "請求 > 返金", "請求 > その他"]


@pytest.mark.parametrize(
    ("content", "cause"), [("a\nb\n", "needs two columns"), ("a,b\na,c\n", "mapped to both")]
)
def test_an_unusable_map_is_refused(table, tmp_path, content, cause):
    (tmp_path / "map.csv").write_text(content)
    with pytest.raises(DataError, match=cause):
        table(["a"], label_map=tmp_path / "map.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "Billing\nLost, or late\n\n"),
        ("list.csv", 'code,category,description\n1,Billing,fees\n2,"Lost, or late",parcels\n'),
        ("list.json", '["Billing", "Lost, or late"]'),
    ],
)
def test_a_label_that_is_no_category_is_reported_with_the_nearest(table, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    data = table(["billing", "biling", "Lost, or late"], categories=tmp_path / name)
    assert data.labels == ["Billing", "Lost, or late"]
    assert "'biling', which is no category; the nearest is 'Billing'" in data.notes[1]
    with pytest.raises(DataError, match="None of the labels"):
        table(["a", "b"], categories=tmp_path / name)


@given(st.lists(st.sampled_from(["a", "A", "ａ", "b", "-", "〃", "", "['a', 'b']"]), max_size=8))
def test_batches_have_the_labels_of_the_whole(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *(("hi", x) for x in ["c", *cells])])
    batches, whole = list(shiwake.read_batches(path, batch_rows=2)), shiwake.read(path)
    assert [label for batch in batches for label in batch.labels] == whole.labels
    assert whole.total == len(whole)


def test_one_odd_cell_among_marks_is_named(table):
    with pytest.raises(DataError, match="marks for yes and no, but also '△'"):
        table([("○", ""), ("", "○")] * 10 + [("△", "")], ("a", "b"))


def test_the_caller_or_a_model_settles_what_columns_are(table):
    codes, header = [("1", "2"), ("2", "1"), ("1", "3")], ("major", "minor")
    assert table(codes, header).labels[0] == ["1", "2"]
    assert table(codes, header, levels=True).labels[0].parts == ("1", "2")
    assert table([("a", "b")], header, trained_labels=["a", "b"]).labels == [["a", "b"]]


def test_one_level_alone_is_refused_for_a_model_that_has_two(table):
    known = [shiwake.LabelPath(["post", "late"]), shiwake.LabelPath(["money", "fee"])]
    with pytest.raises(DataError, match="for each level"):
        table(["post", "money"], trained_labels=known)
    assert table(["post > late"], trained_labels=known).labels == known[:1]


def test_levels_are_filled_in_mapped_and_checked_as_whole_paths(table, tmp_path):
    rows = [("post", "late"), ("Post", "late"), ("", "late"), ("money", "fee"), ("money", "lost")]
    (tmp_path / "valid.csv").write_text("post,late\npost,lost\nmoney,fee\n")
    data = table(rows, ("大", "小"), categories=tmp_path / "valid.csv")
    assert data.labels == ["post > late"] * 3 + ["money > fee"]
    assert any("'money > lost', which is no category" in note for note in data.notes)
    data = table(rows, ("大", "小"), label_map={"lost": "post > lost"})
    assert (data.labels[-1], data.notes[-1]) == ("post > lost", "Replaced 'lost', as the map says.")


def test_no_pair_of_a_map_is_taken_for_its_header(table, tmp_path):
    (tmp_path / "map.csv").write_text("fee,billing\nquestion,category\n")
    data = table(["fee", "question"], label_map=tmp_path / "map.csv")
    assert data.labels == ["billing", "category"]
