"""Texts that break other tools, from `fit` to `classify`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from shiwake import TextClassifier

PRESETS = ["default", "fast", "classic", "incremental"]
TOPICS = {
    "weather": ["今日の天気は晴れです", "明日の天気は雨です", "the sunny weather"],
    "food": ["寿司を食べました", "ラーメンが美味しい", "the tasty soup"],
}


def trained(preset, examples):
    rows = [(text, label) for label, texts in examples.items() for text in texts]
    return TextClassifier(preset).fit(*zip(*rows, strict=True))


@pytest.fixture(scope="module", params=PRESETS)
def model(request):
    return trained(request.param, TOPICS)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("first", "second", "like_first", "like_second"),
    [
        ("猫 が 来 た", "犬 も 来 た", "猫", "犬"),
        ("iPhoneのbatteryが膨らんだ", "iPhoneのscreenが膨らんだ", "batteryです", "screenです"),
        ("荷物が届かない", "荷物が届いた", "手紙が届かない", "手紙が届いた"),
        ("我们的球队赢了比赛", "这家餐厅的菜很好吃", "比赛开始了", "餐厅关门了"),
        ("วันนี้อากาศร้อนมาก", "ฉันชอบกินข้าวผัด", "อากาศหนาว", "กินข้าวแล้ว"),
        ("यह काम है", "यह कम है", "काम", "कम"),
        ("배송이 늦어요", "환불 해주세요", "배송이 언제", "환불 요청"),
    ],
    ids=["one kanji", "latin", "negation", "chinese", "thai", "vowel marks", "korean"],
)
def test_what_tells_two_texts_apart_is_a_feature(preset, first, second, like_first, like_second):
    model = TextClassifier(preset).fit([first, second], [1, 2])
    assert model.classify(like_first).label == 1
    assert model.classify(like_second).label == 2


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "spellings",
    [
        ["バッテリー", "ﾊﾞｯﾃﾘｰ", "ハ\u3099ッテリー"],
        ["café", "cafe\u0301", "ＣＡＦÉ"],
    ],
    ids=["katakana", "latin"],
)
def test_spellings_of_one_text_have_the_same_features(preset, spellings):
    model = TextClassifier(preset).fit([spellings[0], "京都の寺"], ["this", "other"])
    usual, *others = model.classify_many(spellings)
    assert usual.label == "this"
    assert others == [usual] * len(others)


@pytest.mark.parametrize(
    "junk",
    ["\ud83d", "\0", "z" * 100_000, "ヌ" * 100_000, "!" * 100_000, "\u0301" * 100_000],
    ids=["surrogate", "nul", "letters", "katakana", "punctuation", "marks"],
)
def test_the_text_around_junk_counts(model, junk):
    assert model.classify(f"{junk} 天気は晴れ").label == "weather"
    assert model.classify(f"寿司を食べました {junk}").label == "food"


@pytest.mark.parametrize("junk", ["\ud83d", "\0"], ids=["surrogate", "nul"])
def test_the_words_that_junk_touches_count(model, junk):
    assert model.classify(f"天気{junk}晴れ").label == "weather"
    assert model.classify(f"tasty{junk}soup").label == "food"


def test_a_100_000_word_document_does_not_underflow(model):
    scores = model.classify("tasty soup " * 50_000).scores
    assert scores["food"] > scores["weather"] >= 0


def test_either_apostrophe_gives_the_same_tokens(model):
    assert model.analyze("I don’t know") == model.analyze("I don't know")


def test_text_that_looks_like_markup_is_kept(model):
    assert {"b", "c", "bob"} <= set(model.analyze("if x<b and c>d then ask <bob>"))


def test_eight_threads_get_the_answers_of_one(model, tickets):
    texts, _ = tickets
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(model.classify, texts)) == model.classify_many(texts)
