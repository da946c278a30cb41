import html
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

HtmlNormalizer = shiwake.Registry().find("normalizer", "html").factory
visible = HtmlNormalizer().normalize_text
RELEASED = Path(__file__).parent.parent / "fixtures" / "models" / "porter.shiwake"
STANDARD = [
    ("red&nbspwine &copy 2020 &amp co", "red wine © 2020 & co"),
    ("&#65&#x42 &#150; &#0; &notit; &bogus;", "AB – \ufffd ¬it; &bogus;"),
    ("<ruby>漢<rt>かん<rb>字<rt>じ</ruby>だ", "漢字だ"),
    ("<script>a = '<!--'</script>shown<!-- b -->", "shown"),
    ("<script><!--<script>a</script>b--></script>shown", "shown"),
    ("<style>/* <!-- */</style>shown<!-- b -->", "shown"),
    ("a<!-->b<!--c--!>d<!-- <!-- -->e", "abde"),
    ("<textarea><b>a</b></textarea>", "<b>a</b>"),
    ("<iframe><p>a</p></iframe><template>b</template><noscript><b>c</b></noscript>", "c"),
    ("<a b=c<d>link</a>", "link"),
    ("<p>a</p>b<table><tr><td>c<td>d</table>", "a b c d"),
]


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
        ("<b>天気\ud83d晴れ\0</b>", "天気\ud83d晴れ"),
        ("<p><ruby>漢<rt>かん</p>字", "漢 字"),
        (
            "<p>ask <bob@example.com> or <https://a.example></p>",
            "ask <bob@example.com> or <https://a.example>",
        ),
        *STANDARD,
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
    assert {"y", "z", "xxemail"} <= set(by_default.analyze(text))
    stripping = shiwake.TextClassifier(normalizers=["html"]).fit(*examples)
    assert stripping.analyze("<li>red</li><li>wine</li>") == ["red", "wine"]


@pytest.mark.parametrize("unclosed", ["<div>", "<font>", "<blockquote>", "<table><td>"])
def test_depth_changes_nothing(unclosed):
    for markup, expected in STANDARD[3 if unclosed == "<blockquote>" else 0 : 8]:
        assert visible(unclosed * 600 + markup) == expected
    assert visible(unclosed * 600 + "<p>a</p>b<noscript><b>c</b></noscript>") == "a b c"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div>a\nb</div><div><br></div><div>c<br>d</div>", "a b\n\nc\nd"),
        ("<p>a<p>b<pre>c\nd</pre>", "a\n\nb\n\nc\nd"),
        ("a<blockquote>b<br>c<blockquote>d</blockquote></blockquote>e", "a\n> b\n> c\n> d\n>\ne"),
        ("<table><td><blockquote>a<td>b</table>", "> a\n\nb"),
        ("AT&T\ncalled", "AT&T\ncalled"),
    ],
)
def test_lines_are_kept_and_quotes_marked(markup, expected):
    assert HtmlNormalizer(lines=True).normalize_text(markup) == expected


def test_a_released_model_reads_html_as_it_did_until_it_is_trained_anew(reloaded, english):
    text, model = "red&nbspwine", shiwake.load(RELEASED)
    assert model.analyze(text) == reloaded(model).analyze(text) == ["red", "nbspwine"]
    model.fit(*english)
    assert model.analyze(text) == reloaded(model).analyze(text) == ["red", "wine"]


def test_the_readers_follow_the_standard(tmp_path):
    (tmp_path / "wine").mkdir()
    (tmp_path / "wine" / "a.html").write_text("<p>red&nbspwine</p>")
    assert list(shiwake.read(tmp_path).texts) == ["red wine"]
