import json
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

import shiwake
from shiwake.cli import main
from shiwake.cli.demo import SAMPLE

MARKUP = ["<script>", "</p>", "</style>", "<!--", "&amp;", '"', "'", "<img src=x>", "猫", "a"]
markup = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=6).map("".join)


def test_the_page_needs_nothing_else(page, model, unseen):
    report = page(model, *unseen)
    elements = list(report.walk())
    assert not {each.name for each in elements} & {"script", "link", "img", "iframe", "a"}
    assert not {name for each in elements for name in each.attributes} & {"src", "href"}
    assert "url(" not in report["style"].text
    assert "@import" not in report["style"].text


@given(text=markup, label=markup)
@example(text="<script>alert(1)</script>", label='"><img src=x>')
def test_users_text_stays_text(page, simple, text, label):
    text = f"word {text}"
    report = page(simple([text, "other"], [label, "plain"]), [text], ["plain"])
    assert (report["article"]["p"].text, report[".answer"]["b"].text) == (text, label)
    assert label in report["#confusion"].texts("th")
    assert not report.all("script") + report.all("img")


def test_control_codes_are_spelled_out(page, simple):
    model = simple(["word", "other"], ["a\u202e", "b"])
    card = page(model, ["word \x00\x1b"], ["b"])["article"]
    assert (card["p"].text, card[".answer"]["b"].text) == (r"word \u0000\u001b", r"a\u202e")


def test_japanese_is_marked_as_japanese(page, simple):
    texts = ["荷物が届かない", "where is the refund"]
    report = page(simple(texts, ["配送", "billing"]), texts, ["billing", "配送"])
    marked = {
        each.text: each.attributes.get("lang") for each in report.all("p") + report.all("bdi")
    }
    assert [marked[text] for text in [*texts, "配送", "billing"]] == ["ja", None, "ja", None]
    assert (report["html"].attributes["lang"], report["meta"].attributes) == (
        "en",
        {"charset": "utf-8"},
    )


def test_the_same_rows_give_the_same_page_and_the_scores_of_evaluate(model, unseen, tmp_path):
    for name in "ab":
        assert shiwake.report(tmp_path / name, model, *unseen) == shiwake.evaluate(model, *unseen)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_rows_are_classified_once(page, simple, offering):
    seen = []

    class Spy:
        def normalize_text(self, text):
            seen.append(text)
            return text

    registry = offering(normalizers={"spy": Spy})
    model = simple(["red", "blue"], [1, 2], normalizers=["spy"], registry=registry)
    page(model, ["red wine", "blue sky"], [1, 2])
    assert seen == ["red", "blue", "red wine", "blue sky"]


def test_a_mistaken_call_is_named_and_leaves_the_old_page(model, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    for arguments, message in [
        ((), "needs a model, a comparison"),
        (("fast",), "takes a TextClassifier"),
        ((model, ["a"]), "needs the labels"),
        ((model, None, ["a"]), "needs a model, texts and labels"),
        ((model, ["a"], ["x", "y"]), "1 texts but 2 labels"),
        ((shiwake.TextClassifier(),), "Call fit first"),
    ]:
        with pytest.raises(shiwake.ShiwakeError, match=message):
            shiwake.report(path, *arguments)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.fixture
def evaluate(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model.shiwake")
    shutil.copy(SAMPLE, "sample.csv")
    return lambda *arguments: CliRunner().invoke(main, ["evaluate", "model.shiwake", *arguments])


def test_evaluate_writes_a_report_and_prints_what_it_always_does(evaluate, parse, tmp_path):
    result = evaluate("sample.csv", "--json", "--report", "report.html")
    assert result.stdout == evaluate("sample.csv", "--json").stdout
    report = parse(tmp_path / "report.html")
    assert report[".big"].text == f"{json.loads(result.stdout)['accuracy']:.1%}"
    number, text = int(report[".place"].text.split()[1]), report["article"]["p"].text
    assert text in (tmp_path / "sample.csv").read_text(encoding="utf-8").splitlines()[number - 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--report", "sample.csv", "absent.csv"], "does not end in .html"),
        (["absent.csv", "--report", "absent/report.html"], "Cannot write"),
        (["pages", "--report", "pages/good/one.html"], "would overwrite"),
    ],
)
def test_a_bad_destination_is_refused_before_anything_is_read(
    evaluate, tmp_path, arguments, message
):
    (tmp_path / "pages/good").mkdir(parents=True)
    (tmp_path / "pages/good/one.html").write_text("<p>good</p>")
    result = evaluate(*arguments)
    assert result.exit_code
    assert message in result.stderr
