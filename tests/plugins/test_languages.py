import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

REGISTRY = shiwake.Registry()


def verdict(code, text):
    return REGISTRY.find("language", code).factory().recognize(text).name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("荷物が届かない。返金して", "YES"),
        ("猫 が 来 た", "YES"),
        ("iPhoneのbatteryが膨らんだ", "YES"),
        ("iPhoneのbattery", "YES"),
        ("ﾊﾞｸﾞ", "YES"),
        ("https://example.com/" + "a" * 200 + "\n" + "今日は晴れです。" * 40, "YES"),
        ("返品希望", "MAYBE"),
        ("我们的货还没有到", "LOOKALIKE"),
        ("约翰・史密斯访问北京", "LOOKALIKE"),
        ("这是我の最爱", "LOOKALIKE"),
        ("It broke again ¯\\_(ツ)_/¯", "NO"),
        ("¯\\_(ツ)_/¯", "NO"),
        ("why does it do that every time (ノಠ益ಠ)ノ彡┻━┻", "NO"),
        ("I bought this in Tokyo, and the box it came in says ありがとう on the lid", "NO"),
        ("배송이 늦어요", "NO"),
        ("", "NO"),
    ],
)
def test_japanese(text, expected):
    assert verdict("ja", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where is my parcel?", "YES"),
        ("It broke again ¯\\_(ツ)_/¯", "YES"),
        ("The crème brûlée at the café was très bon", "YES"),
        ("The totals: " + "12345 " * 99, "YES"),
        ("refund please", "MAYBE"),
        ("Nestlé Nescafé Dolce Gusto 16 pods", "MAYBE"),
        ("Lana Del Rey live in Los Angeles", "MAYBE"),
        ("Die Hard", "MAYBE"),
        ("Je n'ai pas reçu ma commande", "LOOKALIKE"),
        ("Das Paket ist nicht angekommen", "LOOKALIKE"),
        ("Quiero saber por qué no ha llegado", "LOOKALIKE"),
        ("Tôi chưa nhận được hàng", "LOOKALIKE"),
        ("Мой iPhone не работает", "NO"),
        ("荷物が届かない", "NO"),
        ("12345 !", "NO"),
        ("", "NO"),
    ],
)
def test_english(text, expected):
    assert verdict("en", text) == expected


@pytest.mark.parametrize(
    ("name", "code", "usual", "other"),
    [
        ("goemotions", "en", "YES", "ja"),
        ("massive-en", "en", "YES", "ja"),
        ("massive-ja", "ja", "YES", "en"),
        ("jrte-pn", "ja", "YES", "en"),
        ("thucnews-titles", "ja", "LOOKALIKE", "en"),
    ],
)
def test_real_text_is_recognized(corpus, name, code, usual, other):
    texts, _ = corpus(name, rows=2000)
    verdicts = Counter(verdict(code, text) for text in texts)
    assert verdicts[usual] > 0.7 * len(texts)
    assert verdicts[usual] + verdicts["MAYBE"] > 0.99 * len(texts)
    assert sum(verdict(other, text) == "YES" for text in texts) < 0.002 * len(texts)


@given(st.text(st.characters(max_codepoint=0x2FFF) | st.sampled_from("・ー\ud83d")))
def test_text_without_kana_or_kanji_is_not_japanese(text):
    assert verdict("ja", text) == "NO"


def test_recognizing_a_language_loads_no_heavy_library():
    script = """
import sys
from shiwake_plugins import english, html, japanese, stopwords

for plugin in [english, japanese]:
    for language in plugin.shiwake_languages().values():
        language().recognize("the 猫が")
print(*{"bs4", "chardet", "janome", "nltk", "numba", "scipy", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_kanji_alone_follows_the_training_data():
    def analysis(texts):
        return shiwake.TextClassifier(preset="classic").fit(texts, [0, 1]).analyze("返品希望")

    assert analysis(["荷物が届かない", "返金してください"]) == ["返品", "希望"]
    assert analysis(["我们的货还没有到", "请给我退钱"]) != ["返品", "希望"]
