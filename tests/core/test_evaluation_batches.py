"""Figures that are taken a batch at a time are exactly those of all the rows at once."""

import pytest

import shiwake


@pytest.mark.parametrize("block", [16, 10_000])
@pytest.mark.parametrize("several", [False, True])
def test_batches_give_the_figures_of_the_whole(tickets, monkeypatch, several, block):
    monkeypatch.setattr("shiwake.evaluation.probability_metrics.BLOCK", block)
    texts, labels = tickets
    labels = [f"new {-row % 9}" if row > 180 else label for row, label in enumerate(labels)]
    if several:
        labels = [[label, "long"][: 1 + (len(texts[row]) > 30)] for row, label in enumerate(labels)]
    model = shiwake.TextClassifier("fast", precision=0.6).fit(texts[:150:2], labels[:150:2])
    whole = shiwake.evaluate(model, texts, labels)
    assert {"unseen", "promise"} <= whole.keys()
    batches = ((texts[row : row + 7], labels[row : row + 7]) for row in range(0, len(texts), 7))
    assert shiwake.evaluate_batches(model, batches) == whole
    with pytest.raises(shiwake.DataError, match="no rows"):
        shiwake.evaluate_batches(model, [])
