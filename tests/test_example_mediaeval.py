import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

import shiwake

EXAMPLE = Path(__file__).parent.parent / "docs" / "examples" / "mediaeval.py"
QUICKLY = "--tries 2 --folds 3 --outer-folds 2 --members 3 --classifiers knn nearest-mean"


def test_it_runs_from_the_tables_to_the_t_tests(corpora, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["mediaeval.py", str(corpora / "mediaeval"), *QUICKLY.split()])
    example = runpy.run_path(str(EXAMPLE))
    rules, plain, selected, kept, combined, t_tests = capsys.readouterr().out.split("\n## ")[1:]

    (films, labels), (unseen, answers) = example["dev"], example["test"]
    assert [(len(each), (each == "good").sum()) for each in (labels, answers)] == [
        (95, 52),
        (223, 136),
    ]
    wanda = films.loc["A_Fish_Called_Wanda"]
    assert (wanda.runtime, wanda.metascore, len(wanda.visual)) == (108, 80, 826)
    assert wanda.audio[0] == pytest.approx(66.8288, abs=1e-4)
    assert "kw_diamond" in wanda.keywords

    assert rules.count("±") == 2 * 7 * 8
    assert all("always good: 0.707" in table for table in (plain, selected))
    assert 3 == kept.count(" on ") < len(example["kept"]) < 10
    assert t_tests.count("p = ") == 7

    on_test = combined.split("\n\n")[5].splitlines()
    f1 = {line.split("  ")[-1].strip(): line.split()[4][:5] for line in on_test[1:]}
    assert f1.pop("(baseline)") == f"{f1_score(answers == 'good', np.ones(223, bool)):.3f}"
    for way, settings in example["ensembles"].items():
        said = shiwake.TextClassifier(**settings).fit(films, labels).predict(unseen)
        assert f1[way] == f"{f1_score(answers, said, pos_label='good'):.3f}"
