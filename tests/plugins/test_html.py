import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

visible = shiwake.Registry().find("normalizer", "html").factory().normalize_text


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<li>red</li><li>wine</li>", "red wine"),
        ("un<b>happy</b>", "unhappy"),
        ("<ruby>漢<rt>かん</rt></ruby>", "漢"),
        ("<ruby>漢<rp>(<rt>かん<rp>)</ruby>字", "漢字"),
        ("one<BR>two<br />three", "one two three"),
        ("<!DOCTYPE html><style>p {}</style><!-- <p>old</p> -->new", "new"),
        ("<script>if (a<b) write('<p>x</p>')</script>text", "text"),
        ('<script src="a.js"/>text', "text"),
        ("<a title='a > b' onclick=\"a<b\" href=/x?y=1>link</a>", "link"),
        ("<?xml version='1.0'?><note><![CDATA[text]]></note>", "text"),
        ("caf&eacute; &lt;b&gt; &#x732b;&#29356;", "café <b> 猫犬"),
        ("<b>天気\ud83d晴れ\0</b>", "天気\ud83d晴れ\0"),
    ],
)
def test_visible_text(markup, expected):
    assert visible(markup) == expected


@pytest.mark.parametrize(
    "text",
    [
        "x<y is true. More text",
        "a < b, I <3 it",
        "<bob@example.com>",
        "AT&T",
        "https://example.com/?a=1&copy=2",
        "<![foo] <!-- never closed",
        "\ud83d&",
        " no  markup\n",
    ],
)
def test_what_is_not_markup_is_kept(text):
    assert visible(text) == text


@pytest.mark.parametrize("piece", ["a<b ", "<!--", '<a b="', "<br></p>", "<b>x<i>y</i>z", "&#"])
def test_text_after_a_long_run_of_broken_markup_counts(piece):
    assert visible(piece * 20_000 + " last").endswith("last")


@given(st.text("<>&;#\"'/!-[]=ab \n猫"))
def test_escaped_text_comes_back(text):
    assert visible(f"<p>{html.escape(text)}</p>") == " ".join(text.split())


@given(st.lists(st.sampled_from([*"<>&;#\"'/![]?=a ", "--", "<b", "<![", "&#x"])).map("".join))
def test_text_before_any_markup_is_kept(markup):
    assert visible(f"first {markup}").startswith("first")


def test_a_model_strips_markup_only_if_asked():
    text = "if x<y and z>w ask <bob@example.com> at AT&T"
    examples = ["the <b>red</b> wine", "the white wine"], ["red", "white"]
    by_default = shiwake.TextClassifier().fit(*examples)
    assert {"y", "z", "bob"} <= set(by_default.analyze(text))
    stripping = shiwake.TextClassifier(normalizers=["html"]).fit(*examples)
    assert stripping.analyze("<li>red</li><li>wine</li>") == ["red", "wine"]
