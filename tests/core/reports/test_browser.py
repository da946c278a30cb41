"""The pages as Chromium shows and prints them."""

import io
import shlex
import shutil
from collections import Counter
from datetime import date

import pytest
from click.testing import CliRunner
from pdfminer.high_level import extract_text
from playwright.sync_api import expect

import shiwake
from shiwake.cli import main
from shiwake.cli.demo import SAMPLE

MARKUP = "<img src=x>{best}"
STEMS = ["card_payment_not_recognised", "請求書の再発行について", "Unrecognised payment", MARKUP]
PHONE, A4_WITHIN_MARGINS = 360, 703

# The cells that reach past the edge of the page, or whose text reaches past their own.
CUT_OFF = """selector => [...document.querySelectorAll(selector)].filter((cell) =>
    cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1
).map((cell) => cell.textContent)"""
# The names that have fewer than four characters to a line.
SQUEEZED = """() => [...document.querySelectorAll("table bdi")].filter((name) => {
    const range = document.createRange();
    range.selectNodeContents(name);
    const side = name.closest(".dense thead") ? "left" : "top";
    const lines = new Set([...range.getClientRects()].filter((x) => x.width).map((x) => x[side]));
    return lines.size > Math.ceil(name.textContent.length / 4);
}).map((name) => name.textContent)"""


@pytest.fixture(scope="module")
def show(browser):
    def show(path, width=1100, **options):
        page = browser.new_page(viewport={"width": width, "height": 700}, **options)
        page.goto(path.resolve().as_uri())
        return page

    return show


@pytest.fixture(scope="module", params=[4, 150])
def scored(request, simple):
    """A model, rows with long labels of which the nth is missed n % 5 times, and a comparison."""
    words = [f"w{n}" for n in range(request.param)]
    names = [f"{STEMS[n % 4]}{n}" for n in range(request.param)]
    model = simple(words, names)
    missed = [n for n in range(request.param) for _ in range(n % 5)]
    texts = [f"{word} again" for word in words + [words[n - 1] for n in missed] + ["w0"] * 1200]
    labels = names + [names[n] for n in missed] + names[:1] * 1200
    candidates = {f"classifier__class_weight=balanced, {stem}": model for stem in STEMS}
    return model, texts, labels, shiwake.compare(candidates, None, None, test=(texts, labels))


@pytest.fixture(scope="module", params=["en", "ja"])
def report(request, scored, tmp_path_factory):
    path = tmp_path_factory.mktemp("browser") / "report.html"
    shiwake.report(path, *scored, language=request.param)
    return path


def numbers(locator):
    return [int(text.replace(",", "")) for text in locator.all_inner_texts()]


def test_every_mistake_is_counted_and_the_commonest_are_ranked(show, report, scored):
    model, texts, labels, _ = scored
    wrong = Counter(x for x in zip(labels, model.predict(texts), strict=True) if x[0] != x[1])
    page = show(report)
    assert sum(numbers(page.locator(".matrix .miss"))) == wrong.total()
    counts = numbers(page.locator("#confusions td:nth-child(3)"))
    assert counts[:10] == [count for _, count in wrong.most_common(10)]
    assert sum(counts) == wrong.total()
    names = page.locator("#confusions bdi").all_inner_texts()
    assert [wrong[pair] for pair in zip(names[::2], names[1::2], strict=True)] == counts[:10]
    expect(page.locator("#choice")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_mistakes_among_others_and_none_are_counted(show, simple, tmp_path):
    words = [f"w{n}" for n in range(30)]
    model = simple(words * 10, [[word] for word in words] * 10)
    labels = [[word, f"missed {word}"] for word in words] + [[]] * 30
    assert model.predict(words) == [[word] for word in words]
    shiwake.report(tmp_path / "report.html", model, words * 2, labels)
    assert sum(numbers(show(tmp_path / "report.html").locator(".matrix .miss"))) == 60


def test_it_is_whole_on_a4(show, report, scored):
    page = show(report, A4_WITHIN_MARGINS)
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF, "td, th") == []
    assert page.evaluate(SQUEEZED) == []
    printed = "".join(extract_text(io.BytesIO(page.pdf(format="A4"))).split())
    assert printed.count("kB") == len(scored[-1].results)
    assert all(label in printed for label in set(scored[2]) if label.startswith("card"))


def test_on_a_phone_names_are_legible_and_stay_with_their_figures(show, report):
    page = show(report, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert page.evaluate(CUT_OFF, "table:not(.matrix) td") == []
    assert page.evaluate(SQUEEZED) == []
    last = page.locator(".matrix tbody tr").last
    last.locator("td").last.scroll_into_view_if_needed()
    expect(last.locator("th")).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize("scored", [150], indirect=True)
def test_the_keyboard_scrolls_the_matrix_and_unfolds_the_labels(show, report):
    page = show(report, PHONE)
    page.keyboard.press("Tab")
    expect(page.locator("#confusion .scroll")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#confusion .scroll")).not_to_have_js_property("scrollLeft", 0)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#labels tbody tr:visible")).to_have_count(150)


def test_dark_mode_has_light_text_on_dark(show, report):
    page = show(report, color_scheme="dark")
    name = page.locator(".matrix tbody th").first
    colours = name.evaluate("x => [getComputedStyle(x).color, getComputedStyle(x).backgroundColor]")
    ink, paper = ([int(part) for part in each[4:-1].split(",")] for each in colours)
    assert min(ink) > 200
    assert max(paper) < 50


@pytest.fixture
def run(tmp_path, monkeypatch, show):
    """Gives what a command printed, and its page."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "sample.csv")

    def run(command):
        result = CliRunner().invoke(main, [*shlex.split(command), "--report", "report.html"])
        assert result.exit_code == 0, result.output
        return result, show(tmp_path / "report.html")

    return run


def test_it_names_the_model_data_and_date_and_has_the_notes_and_promise(run, tickets, tmp_path):
    model = shiwake.TextClassifier("fast", precision=0.7).fit(*tickets)
    model.save("support.shiwake")
    rows = "text,label\nmy parcel is late,delivery\nhello,<b>biling\nno label,\n"
    (tmp_path / "for ann@example.com.csv").write_text(rows)
    started = date.today()
    result, page = run("evaluate support.shiwake 'for ann@example.com.csv'")

    named, data, day = page.locator(".facts dd").all_inner_texts()
    assert named.startswith("support.shiwake\n")
    assert data.startswith("for ")
    assert "ann@" not in page.content()
    assert started <= date.fromisoformat(day) <= date.today()
    notes = page.locator("#notes li").all_inner_texts()
    assert "'<b>biling'" in notes[0]
    assert notes[0] in result.stdout
    _read, left_out, _wrote = result.stderr.splitlines()
    assert left_out.partition(": ")[2] in " ".join(notes)
    assert set(model.describe()["notes"]) <= set(notes)
    promise = model.promise_
    cells = page.locator("#promise tbody td").all_inner_texts()
    assert cells[:3] == [
        "Precision of 70%",
        str(promise["min_confidence"]),
        f"{promise['achieved']:.1%}",
    ]


def test_compare_says_whose_scores_lead_the_page_and_keeps_its_notes(run):
    result, page = run("compare sample.csv --preset fast --classifier decision-tree --folds 4")
    assert page.locator(".choice").inner_text() in result.stdout
    expect(page.locator(".choice")).to_contain_text("Choose fast.")
    expect(page.locator("#headline")).to_contain_text("of fast on 50 rows of those compared")
    *said, _ = result.stderr.splitlines()
    assert set(said) <= set(page.locator("#notes li").all_inner_texts())


@pytest.mark.parametrize(
    ("language", "unbiased", "doubt"),
    [("en", "played no part", "flatter"), ("ja", "候補選びに使っていない40件", "高め")],
)
def test_tune_does_not_doubt_its_unbiased_score(run, language, unbiased, doubt):
    grid = "--classifier multinomial-nb --tokenizer words --set 'classifier.alpha=[0.1, 100]'"
    result, page = run(f"tune sample.csv -o best.shiwake {grid} --report-language {language}")
    expect(page.locator(".facts")).to_contain_text("best.shiwake")
    expect(page.locator(".facts")).to_contain_text("200")
    headline = page.locator("#headline").inner_text()
    assert unbiased in headline
    assert doubt not in headline
    best = page.locator("#headline b").inner_text()
    assert f"What to expect of {best}, from 40 held-back rows" in result.stdout
    assert f"Accuracy {page.locator('.big').first.inner_text()}" in result.stdout
