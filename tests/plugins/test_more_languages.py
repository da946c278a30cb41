"""Languages beyond English and Japanese: named, recognized by script, and stemmed."""

import json
import zipfile

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.snowball import SnowballStemmer

import shiwake
from shiwake import SettingsError, TextClassifier
from shiwake.cli import main

CHINESE = ["我们的货还没有到", "请给我退钱"]
TEXTS = {
    "zh": "我的iPhone还没有到",
    "ko": "美 대통령 iPhone 주문",
    "th": "ซื้อ iPhone แล้ว",
    "el": "Το δέμα δεν έφτασε",
    "he": "החבילה לא הגיעה",
    "ta": "பொதி வரவில்லை",
    "ja": "荷物が届かない",
    "en": "The box says 你好 and is 5 μm thick",
    "und": "Посылка не пришла",
}
WORDS = {
    "ar": ("arabic", "والمكتبات يكتبون الطالبات كتابها مدرستان"),
    "da": ("danish", "bestemmelserne venligheden"),
    "de": ("german", "häuser lieferungen"),
    "en": ("english", "generously parcels"),
    "es": ("spanish", "canciones rápidamente"),
    "fi": ("finnish", "taloissa kirjoittaminen"),
    "fr": ("french", "continuellement livraisons"),
    "hu": ("hungarian", "házakban könyveket"),
    "it": ("italian", "abbandonata consegne"),
    "nb": ("norwegian", "bøkene leveringene"),
    "nl": ("dutch", "lichamelijke boeken"),
    "no": ("norwegian", "bøkene leveringene"),
    "pt-BR": ("portuguese", "encomendas rapidamente"),
    "ro": ("romanian", "absenţele copiilor"),
    "ru": ("russian", "посылками красивая"),
    "sv": ("swedish", "klokheten böckerna"),
}


class Tag:
    def __init__(self, tag="tagged"):
        self.tag = tag

    def tokenize(self, text):
        return [self.tag]


class Segmenter:
    languages = ("zh",)

    def tokenize(self, text):
        return [text[:2], text[2:]]


class German(Tag):
    languages = ("de_DE",)


def tagging(*codes, **settings):
    return TextClassifier("fast", tokenizer={code: Tag(code) for code in codes}, **settings)


@pytest.mark.parametrize(("code", "text"), TEXTS.items())
def test_a_script_gives_its_language_away(code, text):
    model = tagging(*TEXTS)
    assert model.analyze(text) == model.analyze(f"{text} " * 500) == [code]


@given(st.text("返品希望我们のカナ ab1・", max_size=12))
def test_chinese_takes_only_what_no_language_had(text):
    before = tagging("en", "ja", "und").analyze(text)
    after = tagging("en", "ja", "und", "zh").analyze(text)
    assert after == before or (before, after) == (["und"], ["zh"])


@pytest.mark.parametrize(("name", "code"), [("thucnews-titles", "zh"), ("massive-ja", "ja")])
def test_real_text_goes_to_its_tokenizer(corpus, name, code):
    texts, labels = corpus(name, rows=500)
    model = tagging("ja", "zh", "ko", validate=False).fit(texts, labels)
    assert [model.analyze(text) for text in texts].count([code]) > 0.99 * len(texts)
    assert model.analyze("返品希望") == [code]


@pytest.mark.parametrize("setting", ['"segmenter"', '{ zh_TW = "segmenter" }'])
def test_a_plugins_tokenizer_needs_no_detector(setting, offering, reloaded, tmp_path):
    registry = offering(tokenizers={"segmenter": Segmenter})
    (tmp_path / "model.toml").write_text(f"tokenizer = {setting}")
    model = TextClassifier.from_toml(tmp_path / "model.toml", registry=registry)
    model = reloaded(model.fit([*CHINESE, "it is late"], [0, 1, 0]), registry=registry)
    assert model.analyze("请给我退钱") == ["请给", "我退钱"]
    assert model.analyze("it is late") == ["it", "is", "late"]


def test_a_normalizer_can_ask_for_a_language_which_keeps_the_tokenizer_of_und():
    class Marked:
        languages = ("ko",)

        def normalize_token(self, token):
            return f"{token}!"

    model = tagging("und", normalizers=[Marked()])
    assert [model.analyze(TEXTS[code]) for code in ("ko", "th")] == [["und!"], ["und"]]


def test_a_plugins_own_detector_replaces_the_built_in(offering):
    class Everything:
        def recognize(self, text):
            return shiwake.Verdict.YES

    assert tagging("zh", registry=offering(languages={"zh": Everything})).analyze("a") == ["zh"]


def test_other_models_hold_no_more_languages(tickets, tmp_path):
    TextClassifier("classic", validate=False).fit(*tickets).save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert '"zh"' not in json.dumps(json.loads(archive.read("manifest.json")))


@pytest.mark.parametrize(
    ("language", "key"),
    [("zh", "zh"), ("zh_TW", "zh"), ("pt", "pt-BR"), ("JA-jp", "ja"), ("deu", "de"), ("de", "und")],
)
def test_any_code_can_be_named(language, key):
    assert tagging(key, language=language).analyze("text") == [key]


def test_a_tokenizer_serves_the_named_language_that_it_declares():
    assert TextClassifier(tokenizer=German(), language="de").analyze("Haus") == ["tagged"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "japanese"}, "no language called 'japanese'.*ISO 639"),
        ({"tokenizer": {"chinese": "words"}}, "no language called 'chinese'"),
        ({"tokenizer": {"puncuation": True}}, "Did you mean 'punctuation'"),
        ({"tokenizer": {"de": "words"}}, "No text would reach.*--language de"),
        ({"tokenizer": German()}, "serves none.*--language de"),
        ({"tokenizer": {"zh": "words"}, "language": "en"}, "No text would reach.*set to 'en'"),
        ({"tokenizer": {"zh-CN": "words", "zh-TW": "words"}}, "Two tokenizers"),
        ({"normalizers": [("snowball", {"language": "german"})]}, r"de \(German\)"),
    ],
)
def test_a_mistake_is_explained(settings, message):
    with pytest.raises(SettingsError, match=message):
        TextClassifier(**settings).fit(CHINESE, [0, 1])


def test_a_tokenizer_that_a_named_language_leaves_out_is_noted():
    model = tagging("en", "ja", language="en").fit(CHINESE, [0, 1])
    assert "tokenizer for 'ja' is not used" in " ".join(model.describe()["notes"])


@pytest.mark.parametrize("code", WORDS)
def test_snowball_agrees_with_nltk(code):
    name, text = WORDS[code]
    stems = [SnowballStemmer(name).stem(word) for word in text.split()]
    assert stems != text.split()
    assert TextClassifier("classic", language=code).analyze(text) == stems
    by_option = TextClassifier("fast", normalizers=[("snowball", {"language": code})])
    assert by_option.analyze(text) == stems


def test_every_language_of_nltk_is_tested():
    assert {name for name, _ in WORDS.values()} == set(SnowballStemmer.languages) - {"porter"}


def test_a_language_with_no_stemmer_is_left_alone():
    assert TextClassifier("classic", language="pl").analyze("the parcels") == ["the", "parcels"]


def test_the_command_line_names_a_language_for_the_saved_model(tmp_path):
    data, model = tmp_path / "data.csv", tmp_path / "model.shiwake"
    data.write_text("text,label\nalte Häuser,a\nneue Lieferungen,b\n", "utf-8")
    options = ["--preset", "classic", "--language", "de-AT", "-o", str(model)]
    assert CliRunner().invoke(main, ["train", str(data), *options]).exit_code == 0
    assert shiwake.load(model).analyze("Häuser") == ["haus"]
