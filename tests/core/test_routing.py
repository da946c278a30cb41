"""Each document goes the way of its own language."""

import pytest

from shiwake import TextClassifier, Verdict

JAPANESE = "荷物が届かない。返金して"


class Tag:
    """A tokenizer whose one token shows that it was used."""

    def __init__(self, tag):
        self.tag = tag

    def tokenize(self, text):
        return [self.tag]


class Greek:
    def recognize(self, text):
        return Verdict.YES if "λ" in text else Verdict.NO


def tagging(*codes, **settings):
    tokenizers = {code: Tag(code) for code in codes}
    return TextClassifier("fast", tokenizer=tokenizers, **settings)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (JAPANESE, "ja"),
        ("ﾊﾞｯﾃﾘｰ", "ja"),
        ("iPhoneのbatteryが膨らんだ", "ja"),
        ("The parcel has not arrived", "en"),
        (r"I have no idea where it is ¯\_(ツ)_/¯", "en"),
        ("这是约翰・史密斯的包裹", "und"),
        ("Посылка не пришла", "und"),
    ],
)
def test_each_text_goes_to_the_tokenizer_of_its_language(text, language):
    assert tagging("en", "ja", "und").analyze(text) == [language]


def test_a_named_language_holds_for_every_text():
    assert tagging("en", "ja", language="en").analyze(JAPANESE) == ["en"]


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["荷物が届かない", "返金してください"], "ja"),
        (["我们的货还没有到", "请给我退钱"], "und"),
        (["the parcel is late", "我们的货还没有到"] * 1_500, "und"),
    ],
    ids=["japanese", "chinese", "english and chinese by turns"],
)
def test_kanji_alone_follows_the_training_data_in_a_saved_model_too(texts, language, reloaded):
    tokenizer = {"ja": ("words", {"pairs": False}), "und": "words"}
    model = TextClassifier("fast", tokenizer=tokenizer).fit(texts, [0, 1] * (len(texts) // 2))
    expected = {"ja": {"返", "品"}, "und": {"返", "品", "返品"}}[language]
    assert set(model.analyze("返品")) == set(reloaded(model).analyze("返品")) == expected


def test_one_tokenizer_is_used_for_the_languages_that_it_serves():
    model = TextClassifier("fast", tokenizer="janome")
    assert "荷物" in model.analyze(JAPANESE)
    assert model.analyze("It doesn't work") == TextClassifier("fast").analyze("It doesn't work")


def test_the_english_stemmer_touches_only_english():
    model = TextClassifier("fast", normalizers=["porter"])
    assert model.analyze("the batteries") == ["the", "batteri"]
    assert "batteries" in model.analyze("このbatteriesが膨らんでいます")


def test_a_plugin_can_add_a_language(offering):
    model = tagging("el", "en", "und", registry=offering(languages={"el": Greek}))
    texts = ["καλημέρα", "it is the morning", "утро"]
    assert [model.analyze(text) for text in texts] == [["el"], ["en"], ["und"]]


def test_a_mixed_batch_keeps_its_order():
    texts = [JAPANESE, "it is late", "утро", "it is here", JAPANESE, "вечер", JAPANESE]
    languages = ["ja", "en", "und", "en", "ja", "und", "ja"]
    model = tagging("en", "ja", "und", vectorizer="count").fit(texts, languages)
    assert model.predict(texts[::-1]).tolist() == languages[::-1]
