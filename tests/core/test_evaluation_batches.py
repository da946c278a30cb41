"""Figures that are taken a batch at a time are exactly those of all the rows at once."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake
from shiwake.evaluation.sorted_answers import SortedAnswers


@pytest.mark.parametrize("several", [False, True])
def test_batches_give_the_figures_of_the_whole(tickets, monkeypatch, several):
    texts, labels = tickets
    labels = [f"new {-row % 9}" if row > 180 else label for row, label in enumerate(labels)]
    if several:
        labels = [[label, "long"][: 1 + (len(texts[row]) > 30)] for row, label in enumerate(labels)]
    model = shiwake.TextClassifier("fast", precision=0.6).fit(texts[:150:2], labels[:150:2])
    whole = shiwake.evaluate(model, texts, labels)
    assert {"unseen", "promise"} <= whole.keys()
    monkeypatch.setattr("shiwake.evaluation.sorted_answers.RUN", 16)
    monkeypatch.setattr("shiwake.evaluation.sorted_answers.SPLITTERS_PER_RUN", 4)
    batches = ((texts[row : row + 7], labels[row : row + 7]) for row in range(0, len(texts), 7))
    assert shiwake.evaluate_batches(model, batches) == whole
    with pytest.raises(shiwake.DataError, match="no rows"):
        shiwake.evaluate_batches(model, [])


answers = st.tuples(st.sampled_from([0, 0.5, 1]) | st.floats(0, 1), st.booleans())


@given(st.lists(st.lists(answers, max_size=9), max_size=9))
def test_a_ranking_on_disk_counts_what_each_threshold_accepts(batches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shiwake.evaluation.sorted_answers.RUN", 4)
        patch.setattr("shiwake.evaluation.sorted_answers.SPLITTERS_PER_RUN", 2)
        ranking = SortedAnswers()
        for batch in batches:
            ranking.add(*np.array(batch, float).reshape(-1, 2).T)
        found = [level for piece in ranking.thresholds() for level in zip(*piece, strict=True)]
    every = [answer for batch in batches for answer in batch]
    thresholds = sorted({confidence for confidence, _ in every} - {0}, reverse=True)
    accepted = [[right for sure, right in every if sure >= least] for least in thresholds]
    assert found == list(zip(thresholds, map(len, accepted), map(sum, accepted), strict=True))
