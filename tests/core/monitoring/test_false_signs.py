"""What looks like drift and is none, and what an older model can still tell."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

import shiwake
from shiwake.cli.demo import SAMPLE

FIXTURES = Path(__file__).parents[2] / "fixtures" / "models"


@pytest.mark.parametrize(
    "endings", [["April"], ["March", "March", "March by Zephyr"]], ids=["template", "footer"]
)
def test_new_boilerplate_is_no_category_and_hides_none(training, rows, endings):
    def tickets(texts, endings):
        return [f"{text}\nThis was opened in {end}" for text, end in zip(texts, cycle(endings))]

    model = shiwake.TextClassifier("fast").fit(tickets(training[0], ["March"]), training[1])
    texts, labels = rows(1, shop=40)
    texts = tickets(texts, endings)
    assert not shiwake.drift(model, texts[:300])["new_groups"]
    (group,) = shiwake.drift(model, texts)["new_groups"]
    found = [labels[row] for row in group["positions"]]
    assert found.count("shop") >= max(20, 0.8 * len(found))


def test_a_flood_of_one_known_row_is_no_category(model, rows):
    texts, _ = rows(1)
    hardest = texts[np.argmin(model.assess(texts).confidence)]
    assert not shiwake.drift(model, texts + [hardest] * 1_000)["drifted"]


def test_placeholders_and_punctuation_are_blank(model, rows):
    texts, _ = rows(1)
    junk = ["N/A", " #n/a", "(null)", "-", "...", "。", "\u200b"] * 50
    assert shiwake.drift(model, texts + junk) == shiwake.drift(model, texts) | {"blank_rows": 350}
    assert shiwake.drift(model, [*texts, "雨", "👍", "404"])["blank_rows"] == 0


def test_the_estimate_on_the_training_rows_is_not_called_reliable():
    data = shiwake.read(SAMPLE)
    report = shiwake.drift(shiwake.load(FIXTURES / "drift.shiwake"), data.texts)
    assert (report["drifted"], report["estimate_is_reliable"]) == (False, False)
    assert "too high if the model was trained on these rows" in str(report)


@pytest.mark.parametrize("name", ["classic", "default"])
def test_an_older_model_compares_its_confidence_with_its_accuracy(name):
    model = shiwake.load(FIXTURES / f"{name}.shiwake")
    report = shiwake.drift(model, [f"zq{a}x{b} vk{b}j" for a in "abcdefgh" for b in "stuvwxyz"])
    assert "lower_confidence" in report["signs"]
    (lack,) = report["lacks"]
    assert "from an older shiwake" in lack
    assert not shiwake.drift(model, shiwake.read(SAMPLE).texts)["drifted"]


def test_an_older_model_that_held_out_few_rows_still_sees_a_large_fall():
    model = shiwake.load(FIXTURES / "classic.shiwake")  # It was right on 12 of 40.
    known = shiwake.read(SAMPLE).texts[:12]
    unknown = [f"zq{a}x{b} vk{b}j" for a in "abcdefgh" for b in "stuvwxyz"]
    assert 0.07 < model.assess([*known, *unknown]).confidence.mean() < 0.12
    assert "lower_confidence" in shiwake.drift(model, [*known, *unknown])["signs"]
