import gzip
import json
import runpy
import sys
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

EXAMPLE = Path(__file__).parent.parent / "docs" / "examples" / "imdb.py"


@pytest.fixture
def reviews(corpus):
    texts, labels = corpus("imdb-4k", rows=200)
    return [(f"{row} {text[-400:]}", labels[row][:3]) for row, text in enumerate(texts)]


def test_it_chooses_on_dev_and_scores_on_test(reviews, tiny_encoder, tmp_path, monkeypatch, capsys):
    for number, (text, label) in enumerate(reviews):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"{number}.txt").write_text(text, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["imdb.py", str(tmp_path), tiny_encoder])
    example = runpy.run_path(str(EXAMPLE))
    features, *tunings, final = capsys.readouterr().out.split("# ")[1:]

    parts = train, _, test = [example[name] for name in ("train", "dev", "test")]
    assert [len(texts) for texts, _ in parts] == [136, 24, 40]
    assert sorted(row for part in parts for row in zip(*part, strict=True)) == sorted(reviews)
    assert all("Scored on 24 rows" in table for table in (features, *tunings))
    # The first table has the metrics of labels, and the second those of probabilities.
    lines = {x.split("  ")[-1].strip(): x for x in reversed(final.splitlines()) if "±" in x}
    assert len(lines) == 6 + len(tunings) + 2
    assert tiny_encoder in lines

    stems = example["table"]["multinomial-nb"].analyze
    textbook = make_pipeline(TfidfVectorizer(analyzer=stems), MultinomialNB()).fit(*train)
    answers = test[1], textbook.predict(test[0])
    expected = [accuracy_score(*answers)]
    expected += [f(*answers, pos_label="pos") for f in (precision_score, recall_score, f1_score)]
    for name in ("multinomial-nb", "sklearn-multinomial-nb"):
        accuracy, _, *others = (cell[:5] for cell in lines[name].split()[:5])
        assert [accuracy, *others] == [f"{score:.3f}" for score in expected]

    for name, part in zip(("train", "dev", "test"), parts, strict=True):
        with gzip.open(tmp_path / f"{name}.jsonl.gz", "wt", encoding="utf-8") as file:
            for text, label in zip(*part, strict=True):
                print(json.dumps({"text": text, "label": label}), file=file)
    (tmp_path / "pos").rename(tmp_path / "aside")
    assert example["read_parts"](tmp_path) == [tuple(map(list, part)) for part in parts]
