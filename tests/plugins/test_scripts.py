"""A model of hashed features abstains on scripts and words that it has not seen."""

import pytest
from numpy.testing import assert_array_equal

from shiwake import TextClassifier

SMALL = "arow", {"bits": 16}
RUSSIAN = "Где моя посылка? Её всё ещё нет."


def streaming(texts, labels, **options):
    return TextClassifier("streaming", classifier=SMALL).set_params(**options).fit(texts, labels)


@pytest.fixture(scope="module")
def model(english):
    return streaming(*english)


@pytest.mark.parametrize(
    "text",
    [
        *[RUSSIAN, "荷物がまだ届きません", "ﾊﾟｽﾜｰﾄﾞ", "택배가 안 왔어요", "أين طلبي", "พัสดุอยู่ที่ไหน"],
        *["Где 12345-678, 2026/4/1?!", "да 👍👍👍 :-) $100", "Да™ №5 ℹ️", f"{RUSSIAN} ID-4711"],
    ],
)
def test_it_abstains_on_an_unknown_script(model, reloaded, text):
    for each in (model, reloaded(model)):
        assert (each.classify(text).label, each.classify(text).confidence) == (None, 0)
    labels = [result.label for result in model.classify_many(["", "late", text, "parcel", text])]
    assert [label is None for label in labels] == [True, False, True, False, True]


def test_ordinary_text_keeps_its_confidence(tickets):
    texts = [
        *tickets[0],
        "Café déjà vu 👍",
        "12345",
        "ＰＤＦが開けません(´Д`)",
        "I paid 5 € to Иван twice",
    ]
    tracking = streaming(*tickets, vectorizer__track_words=False)
    plain = streaming(*tickets, vectorizer={"track_words": False, "track_scripts": False})
    assert_array_equal(tracking.assess(texts).confidence, plain.assess(texts).confidence)
    assert plain.classify(RUSSIAN).label is not None


def test_an_update_teaches_a_script_and_a_new_fit_forgets_it(model, english, reloaded):
    model = reloaded(reloaded(model).update([([RUSSIAN], ["delivery"])]))
    assert model.classify("Где моя посылка?").label == "delivery"
    assert model.classify(english[0][0]).label == english[1][0]
    assert model.classify("택배가 안 왔어요").label is None
    assert model.fit(*english).classify(RUSSIAN).label is None


def test_an_emoticon_teaches_no_script():
    model = streaming(
        ["荷物がまだ届きません(´Д`)", "請求がふたつあります"],
        ["delivery", "billing"],
        vectorizer__track_words=False,
    )
    assert model.classify(RUSSIAN).label is None
    assert model.classify("ニモツ").label is not None


def test_it_abstains_on_gibberish_until_an_update_teaches_it(model, english, reloaded):
    texts = ["qzxv wkjh", *english[0], "", "qzxv parcel"]
    plain = streaming(*english, vectorizer__track_words=False).assess(texts).confidence
    assert plain[0] > 0
    for each in (model, reloaded(model)):
        assert each.classify(texts[0]).label is None
        assert_array_equal(each.assess(texts).confidence, [0, *plain[1:]])
    updated = reloaded(reloaded(model).update([(["qzxv"], ["delivery"])]))
    assert updated.classify(texts[0]).label is not None
    assert updated.fit(*english).classify(texts[0]).label is None
