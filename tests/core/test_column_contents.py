"""What columns hold counts beside their names."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiwake
from shiwake.plugin import ColumnRequest

CELLS = {
    "subject": lambda n: f"Order {n}",
    "body": lambda n: f"My parcel number {n} has not come, and I need it by Friday.",
    "reply": lambda n: f"Passed to team {n} today.",
    "long": lambda n: f"We looked into case {n} and sent it again. " * 4,
    "件名": lambda n: f"注文{n}の件",
    "本文": lambda n: f"{n}日に注文した荷物がまだ届きません。確認をお願いします。",
    "返信": lambda n: f"配送係に連絡済み（{n}）",
    "class": lambda n: "abc"[n % 3],
    "sparse": lambda n: "" if n % 5 else "xy"[n % 2],
    "flag": lambda n: n % 2,
    "date": lambda n: f"2024-04-{n + 1:02}",
    "日付": lambda n: f"2024年4月{n + 1}日",
    "id": lambda n: f"TK-{n:04}",
    "number": lambda n: f"{n * 1234:,}",
}


def rows_of(layout):
    """From "Name=kind, ...". A name with no kind holds classes."""
    kinds = dict((f"{part}=class".split("=")[:2]) for part in layout.split(", "))
    return [{name: CELLS[kind](n) for name, kind in kinds.items()} for n in range(24)]


@pytest.fixture
def read(tmp_path):
    def read(layout, **options):
        pd.DataFrame(rows_of(layout)).to_csv(tmp_path / "t.csv", index=False)
        return shiwake.read(tmp_path / "t.csv", **options)

    return read


CLEAR = [
    ("件名=件名, お問い合わせ詳細=本文, 分類", ["件名", "お問い合わせ詳細"]),
    ("件名=件名, ご相談の内容=本文, 対応内容=long, 分類", ["件名", "ご相談の内容"]),
    (
        "Subject=subject, Issue details=body, Resolution=long, Category",
        ["Subject", "Issue details"],
    ),
    ("Subject=subject, Agent reply=long, Category", ["Subject"]),
    ("本文=本文, コメント=返信, 分類", ["本文"]),
    ("description=body, comment=reply, Internal notes=long, category", ["description"]),
    ("title=subject, comment=body, sentiment", ["title", "comment"]),
    ("title=subject, comments=number, topic", ["title"]),
    ("question=body, answer=long, label", ["question"]),
    ("text=subject, context=long, label", ["text"]),
    ("受付=日付, 顧客名=件名, 困りごと=本文, 分類", ["困りごと"]),
    ("received=date, memo=body, label", ["memo"]),
]


@pytest.mark.parametrize(("layout", "columns"), CLEAR)
def test_the_text_is_found_in_files_frames_and_dicts(read, layout, columns):
    rows = rows_of(layout)
    expected = ["\n".join(row[name] for name in columns) for row in rows]
    assert read(layout).texts == read(layout, labelled=False).texts == expected
    schema = shiwake.TextClassifier().schema
    assert schema.rows(rows) == schema.rows(pd.DataFrame(rows)) == expected


@settings(derandomize=True, max_examples=40)
@given(st.sampled_from(CLEAR), st.randoms(use_true_random=False))
def test_the_order_of_columns_does_not_matter(case, random):
    rows = rows_of(case[0])
    columns = random.sample(list(rows[0]), len(rows[0]))
    assert ColumnRequest().choose(columns, "", rows) == (case[1], list(rows[0])[-1:])


@pytest.mark.parametrize(
    ("layout", "advice"),
    [
        ("Subject=subject, Wrote=body, Category", "--text-column Subject --text-column Wrote"),
        ("お問い合わせ詳細=本文, コメント=返信, 分類", "--text-column お問い合わせ詳細"),
        ("件名=件名, 困りごと=本文, コメント=返信, 分類", "件名 --text-column 困りごと"),
        ("What happened=body, Comments=long, Category", "--text-column 'What happened'"),
        ("Customer notes=body, Comments=reply, label", "--text-column 'Customer notes'"),
        ("title=subject, Unnamed: 1=body, label", "--text-column 'Unnamed: 1'"),
        ("body=body, comment=long, label", "'body' and 'comment' could each be the text"),
        ("内容=class, 困りごと=本文, 分類", "--text-column 困りごと"),
        ("received=date, label", "'received' holds dates"),
        ("受付=日付, 分類", "'受付' holds dates"),
        ("ref=id, label", "'ref' holds ids"),
        ("review=number, label", "'review' holds numbers"),
        ("body=body, Tags=sparse, Product", "--label-column Product, or --label-column Tags"),
        ("本文=本文, タグ=sparse, 製品", "--label-column 製品"),
        ("body=body, Tags=sparse, Type", "--label-column Type"),
        ("text=body, Tag 1, Tag 2=sparse", "--label-column 'Tag 1' --label-column 'Tag 2'"),
        ("text=body, label, label2", "--label-column label --label-column label2"),
        ("本文=本文, 大分類, 小分類, 種別", "--label-column 大分類 --label-column 小分類"),
        ("body=body, Category, Subcategory", "--label-column Category --label-column Subcategory"),
        ("text=body, toxic=flag, rude=flag", "--label-column toxic --label-column rude"),
        ("text=body, art=flag, emotion=flag, war=flag", "art --label-column emotion --label"),
    ],
)
def test_a_doubtful_table_is_refused_with_what_to_type(read, layout, advice):
    with pytest.raises(shiwake.DataError) as caught:
        read(layout)
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    ("layout", "label"),
    [
        ("text=body, channel, label=sparse", "label"),
        ("text=body, id=id, 分類=sparse", "分類"),
        ("text=body, label, label_text, label_coarse", "label"),
        ("text=body, category, urgent=flag, vip=flag", "category"),
        ("text=body, target=flag, verified=flag", "target"),
        ("text=body, category, tag_1, tag_2", "category"),
    ],
)
def test_an_evident_label_needs_no_option(read, layout, label):
    assert read(layout).label_columns == {label}


def test_named_columns_are_used_whatever_they_hold(read):
    data = read("ref=id, Tags=sparse, Product", text_column="ref", label_column="Tags")
    assert (data.texts[:2], data.labels[:2]) == (["TK-0000", "TK-0005"], ["x", "y"])
