import ast
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from string import Formatter

import pytest

import shiwake
from shiwake.experiments.comparison import METRICS

PACKAGE = Path(shiwake.__file__).parent


def sentences_in_source():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name("_"), [ast.Constant(english)]):
                    yield english
                case ast.Call(ast.Name("quantity"), [_, ast.Constant(noun)]):
                    yield f"{{count}} {noun}"


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}


def test_every_sentence_has_one_translation_with_the_same_placeholders():
    files = (PACKAGE / "reports/ja").iterdir()
    pairs = [x for file in files for x in tomllib.loads(file.read_text(encoding="utf-8")).items()]
    terms = tomllib.loads((PACKAGE / "reports/ja/terms.toml").read_text(encoding="utf-8"))
    assert sorted(english for english, _ in pairs) == sorted({*sentences_in_source(), *terms})
    for english, japanese in pairs:
        assert placeholders(english) == placeholders(japanese)


def own_text(element):
    """Without what is quoted, or marked as English."""
    if element.name in ("style", "bdi") or element.attributes.get("lang") == "en":
        return ""
    named = [element.attributes.get(x, "") for x in ("aria-label", "data-heading")]
    return " ".join([*named, *(x if isinstance(x, str) else own_text(x) for x in element.children)])


def test_a_japanese_page_has_no_english_but_names_and_marked_notes(page, simple):
    texts, labels = [f"語{n % 7} 番{n}" for n in range(70)], [f"類{n % 7}" for n in range(70)]
    test = [f"{text} 再" for text in texts], labels[:50] + labels[51:] + labels[:1]
    with pytest.warns(shiwake.ShiwakeWarning, match="out of reach"):
        model = simple(texts, labels, validate=True, precision=0.999)
    comparison = shiwake.compare({"甲": model, "乙": model}, None, None, test=test)
    words = set()
    for metric in METRICS:
        report = page(model, *test, replace(comparison, metric=metric), language="ja")
        words.update(re.findall(r"[A-Za-z_-]{2,}", own_text(report)))
    description = model.describe()
    names = {x["name"] for x in [description["classifier"], *description["vectorizers"]]}
    assert words - names == {"shiwake", "ROC", "AUC", "kB", "min_confidence"}


@pytest.mark.parametrize(
    ("variables", "language", "expected"),
    [
        ({"LANG": "ja_JP.UTF-8"}, None, "ja"),
        ({"LANG": "ja_JP.UTF-8"}, "en", "en"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, None, "en"),
        ({"LANG": "en_GB.UTF-8", "LANGUAGE": "ja:en"}, None, "ja"),
        ({"LANG": "fr_FR.UTF-8"}, None, "en"),
        ({"LANG": "fr_FR.UTF-8"}, "ja", "ja"),
        ({}, None, "ja"),
    ],
)
def test_the_language_is_the_options_or_the_locales(
    page, model, monkeypatch, variables, language, expected
):
    monkeypatch.setattr("locale.getlocale", lambda: ("Japanese_Japan", "932"))
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    report = page(model, language=language)
    assert report["html"].attributes["lang"] == expected
    assert (
        report["dl"].texts("dt") == {"en": ["Model", "Date"], "ja": ["モデル", "作成日"]}[expected]
    )


def test_another_language_is_refused(page, model):
    with pytest.raises(shiwake.ShiwakeError, match="'en' or 'ja', not 'jp'"):
        page(model, language="jp")
