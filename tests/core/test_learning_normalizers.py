"""Text normalizers that learn, that are optional, and that change much of a text."""

import re
from collections import Counter
from random import Random

import pytest

import shiwake
from shiwake.testing import run_checks

LABELS = "billing", "delivery", "login", "returns"


class CommonestWord:
    """Drops the commonest word."""

    def __init__(self):
        self.word = ""

    def fit_texts(self, texts):
        [(self.word, _)] = Counter(" ".join(texts).split() or [""]).most_common(1)

    def normalize_text(self, text):
        return " ".join(word for word in text.split() if word != self.word)


def request(label, random):
    words = [f"{label}{random.choice('abcdef')}"]
    words += ["".join(random.choices("bdfgklmnprst", k=5)) for _ in range(4)]
    return " ".join(random.sample(words, len(words)))


def inbox(count, *, quotes_help=False, seed=0):
    random, labels = Random(seed), [LABELS[row % 4] for row in range(count)]
    pairs = [(request(x, random), request(random.choice(LABELS), random)) for x in labels]
    form = "Hello,\n{}\n\nOn 4 May, Kim wrote:\n> {}"
    return [form.format(*pair[:: -1 if quotes_help else 1]) for pair in pairs], labels


def normalizers_of(model):
    return [each["name"] for each in model.describe(words=0)["normalizers"]]


def notes_of(model):
    return " ".join(model.describe(words=0)["notes"])


def test_it_learns_from_what_earlier_normalizers_give_and_the_users_object_does_not():
    given = CommonestWord()
    model = shiwake.TextClassifier(normalizers=["lowercase", given])
    model.fit(["UM card card", "Um late", "um lost", "uM fee"], list("abba"))
    assert (model.analyze("UM card"), given.word) == (["card"], "")


def test_it_is_checked_and_saved():
    outcomes = {each.check: each.status for each in run_checks(CommonestWord(), kind="normalizer")}
    assert {outcomes[x] for x in ("fit_texts", "odd training text", "save and load")} == {"passed"}


def test_each_fold_of_a_comparison_learns_from_its_own_training_rows():
    seen = []

    class Recording(CommonestWord):
        def fit_texts(self, texts):
            seen.append(frozenset(texts))

    texts, labels = inbox(40)
    shared = {"normalizers": [Recording()], "vectorizer": "count"}
    models = {
        name: shiwake.TextClassifier(classifier=name, **shared)
        for name in ("multinomial-nb", "complement-nb")
    }
    shiwake.compare(models, texts, labels, n_jobs=1)
    assert len(seen) == len(set(seen)) == 5
    assert Counter(text for each in seen for text in each) == dict.fromkeys(texts, 4)


def test_a_stream_learns_from_its_first_chunk_alone():
    model = shiwake.TextClassifier("incremental", normalizers=[CommonestWord()])
    model.partial_fit(["um card", "um late"], ["a", "b"])
    model.partial_fit(["er er er fee", "er lost"], ["a", "b"])
    assert model.analyze("um er") == ["er"]


@pytest.mark.parametrize("preset", ["default", "streaming"])
def test_an_optional_normalizer_is_used_where_it_helps(preset, reloaded):
    model = reloaded(shiwake.TextClassifier(preset).fit(*inbox(200)))
    assert normalizers_of(model)[0] == "mail"
    assert "The normalizer 'mail' is used" in notes_of(model)
    assert model.score(*inbox(100, seed=1)) > 0.9


def test_it_is_chosen_for_a_stream_and_in_a_comparison():
    assert normalizers_of(shiwake.TextClassifier("streaming").partial_fit(*inbox(200)))[0] == "mail"
    models = {"chosen": shiwake.TextClassifier(), "named": shiwake.TextClassifier(normalizers=[])}
    compared = shiwake.compare(models, *inbox(200), n_jobs=1)
    accuracy = {name: each.mean["accuracy"] for name, each in compared.results.items()}
    assert accuracy["chosen"] > 0.9 > 0.8 > accuracy["named"]


def test_it_is_left_out_where_it_harms():
    model = shiwake.TextClassifier().fit(*inbox(200, quotes_help=True))
    assert "mail" not in normalizers_of(model)
    assert "The normalizer 'mail' was left out" in notes_of(model)


def test_it_is_tried_on_lists_of_labels_and_on_few_rows():
    texts, labels = inbox(200)
    assert "is used" in notes_of(shiwake.TextClassifier().fit(texts, [[x] for x in labels]))
    assert "too few rows" in notes_of(shiwake.TextClassifier().fit(*inbox(2)))


def test_it_is_not_tried_on_other_texts_or_beside_named_normalizers():
    texts, labels = inbox(40)
    plain = shiwake.TextClassifier().fit([text.split("\n")[1] for text in texts], labels)
    named = shiwake.TextClassifier(normalizers=["nfkc"]).fit(texts, labels)
    assert "'mail'" not in notes_of(plain) + notes_of(named)


def test_a_reply_is_a_copy_of_what_it_quotes_and_a_signature_makes_no_copy():
    random, labels = Random(0), [LABELS[row % 4] for row in range(100)]
    texts = [request(label, random) for label in labels]
    replies = [f"{request('x', random)}\n\nOn 4 May, Kim wrote:\n> {text}" for text in texts]
    mottos = [" ".join(request("x", random) for _ in range(3)) for _ in range(50)]
    signed = [f"{text}\n-- \n{mottos[row // 2]}" for row, text in enumerate(texts)]
    model = shiwake.TextClassifier("fast", normalizers=["mail"])
    assert model.fit(texts + replies, labels * 2).validation_["rows"] == 100
    assert model.fit(signed, labels).validation_["rows"] == 100


def marked(model, text):
    return [text[span.start : span.end] for span in model.explain(text).spans]


def test_explain_marks_the_own_words_and_not_the_same_words_in_a_quotation():
    model = shiwake.TextClassifier(normalizers=["mail", "lowercase"])
    model.fit(["refund my card", "parcel is late"], ["billing", "delivery"])
    text = "On 4 May, Kim wrote:\n> Refund my card now\n\nRefund my card"
    assert [span.start for span in model.explain(text).spans] == [43, 50, 53]


def test_explain_marks_all_of_a_span_that_became_a_token_in_a_long_text():
    def placeholders(text):
        return re.sub(r"\b\w+@[\w.]+", "xxmail", text)

    model = shiwake.TextClassifier(normalizers=[placeholders], vectorizer="tfidf")
    model.fit(["write to a@b.example", "parcel is late"], ["contact", "delivery"])

    words = marked(model, "write to bo@hotmail.example " * 3_000)
    assert words == ["write", "to", "bo@hotmail.example"] * 3_000
