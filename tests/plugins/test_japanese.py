import copy
import pickle
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from janome.tokenizer import Tokenizer

import shiwake

janome = shiwake.Registry().find("tokenizer", "janome").factory

SIMPLE = "東京スカイツリー,カスタム名詞,トウキョウスカイツリー\n鬼滅の刃,名詞,キメツノヤイバ\n"
IPADIC = "ググっ,774,774,4000,動詞,自立,*,*,五段・ラ行,連用タ接続,ググる,ググッ,ググッ\n"
SENTENCE = "東京スカイツリーで鬼滅の刃"
WORDS = ["東京スカイツリー", "鬼滅の刃"]


def tokens(text, tokenizer=None, **options):
    return [token.text for token in (tokenizer or janome(**options)).tokenize(text)]


@pytest.fixture
def dictionary(tmp_path):
    def write(content, encoding="utf-8", name="words.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("猫 が 来 た", "猫 来る"),
        ("届かない", "届く ない"),
        ("届いた", "届く"),
        ("届かず", "届く ぬ"),
        ("美味しくありません", "美味しい ある ん"),
        ("未対応", "未 対応"),
        ("本当！？（笑）", "本当 笑"),
        ("本当!?(笑)", "本当 笑"),
        ("iPhoneのbatteryが膨らんだ", "iPhone battery 膨らむ"),
        ("これは한국の本", "한국 本"),
        ("天気\ud83d晴れ", "天気 晴れ"),
        ("天気\0晴れ", "天気 晴れ"),
        (" \u3000\n", ""),
    ],
)
def test_content_words(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"base_forms": False}, "猫 京都 行っ"),
        ({"parts_of_speech": "all"}, "猫 が 京都 に 行く た !"),
        ({"parts_of_speech": ["名詞"]}, "猫 京都"),
        ({"parts_of_speech": ["名詞,固有名詞", "動詞"]}, "京都 行く"),
    ],
)
def test_options(options, expected):
    assert tokens("猫が 京都に行った!", **options) == expected.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parts_of_speech": "nouns"}, "'content', 'all'"),
        ({"parts_of_speech": ["noun"]}, "名詞, 動詞"),
        ({"parts_of_speech": []}, "'content', 'all'"),
        ({"base_forms": "no"}, "true or false"),
        ({"user_dictionary": ["京都"]}, "path"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        janome(**options)


def test_sentences_get_the_base_forms_of_janome(corpus):
    texts = [re.sub(r"\s", " ", text) for text in corpus("sib200-ja", rows=100)[0]]
    plain = Tokenizer()
    expected = [[t.base_form for t in plain.tokenize(text) if t.surface.strip()] for text in texts]
    assert [tokens(text, parts_of_speech="all") for text in texts] == expected


@given(
    st.text(st.sampled_from("猫が行った。ア1a! \u3000\n\0\ud83d"), max_size=30), st.integers(1, 40)
)
def test_positions_cover_all_but_the_blanks(piece, repeats):
    text = piece * repeats
    found = list(janome(base_forms=False, parts_of_speech="all").tokenize(text))
    assert all(token.text == text[token.start : token.end] for token in found)
    assert "".join(token.text for token in found) == re.sub("[\\s\0\ud83d]", "", text)


@pytest.mark.parametrize("length", [448, 449, 450, 498, 499, 899, 1022, 1023])
def test_no_word_is_cut_in_a_long_text(length):
    assert list(janome().tokenize("猫" * length + "図書館" + "猫" * 99)).count(
        shiwake.Token("図書館", length, length + 3)
    )


@pytest.mark.parametrize("character", "猫１ｗア\u3000\0😀")
def test_text_around_a_long_run_counts(character):
    found = tokens(f"天気、{character * 100_000}、図書館")
    assert (found[0], found[-1]) == ("天気", "図書館")


def test_threads_get_the_same_tokens_each_with_its_own_dictionary(corpus, dictionary):
    tokenizers = [janome(), janome(user_dictionary=dictionary(SIMPLE))] * 40
    texts = [text + SENTENCE for text in corpus("sib200-ja", rows=80)[0]]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tokens, texts, tokenizers)) == list(
            map(tokens, texts, tokenizers, strict=True)
        )


@pytest.mark.parametrize("encoding", ["cp932", "euc-jp"])
@pytest.mark.parametrize("word", ["東京都庁", "機械学習", "すもも酒", "配送遅延"])
def test_a_dictionary_of_one_word_is_decoded(dictionary, word, encoding):
    assert tokens(word, user_dictionary=dictionary(f"{word}\n", encoding)) == [word]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc-jp"])
@pytest.mark.parametrize(
    "content",
    [
        SIMPLE,
        "表層形,品詞,読み\r\n" + SIMPLE.replace("\n", ",,\r\n,,,,\r\n\r\n"),
        "用語の一覧\n\nWord,Part of speech,Reading\n" + SIMPLE,
        SIMPLE.replace(",", "\t"),
        SIMPLE.replace(",", " ; "),
        SIMPLE.replace("\n", "\n表層形,品詞,読み\n"),
        "\n".join(WORDS),
    ],
    ids=["plain", "padded", "title", "tabs", "semicolons", "joined", "words"],
)
def test_dictionaries_as_spreadsheets_save_them(dictionary, content, encoding):
    tokenizer = janome(user_dictionary=dictionary(content, encoding, "WORDS.CSV"))
    assert tokens(SENTENCE, tokenizer) == WORDS != tokens(SENTENCE)
    assert len(tokenizer.get_state()["entries"]) == len(WORDS)


def test_ipadic_entries_work_as_in_janome(dictionary):
    path, text = dictionary(IPADIC), "昨日ググった"
    expected = [token.base_form for token in Tokenizer(str(path)).tokenize(text)]
    assert "ググる" in expected
    assert tokens(text, user_dictionary=path, parts_of_speech="all") == expected


def test_a_dictionary_can_bring_its_own_tags(dictionary):
    options = {"user_dictionary": dictionary(SIMPLE), "parts_of_speech": ["カスタム名詞"]}
    assert tokens(SENTENCE, **options) == ["東京スカイツリー"]


def test_an_entry_does_not_cut_a_longer_word(dictionary):
    path, text = dictionary("京都,名詞,キョウト\n"), "東京都に住む"
    assert tokens(text, user_dictionary=path) == tokens(text) == ["東京", "都", "住む"]


def test_entries_match_text_before_and_after_normalization(dictionary):
    word = "ＰＳ５ﾌﾟﾛ"
    tokenizer = janome(user_dictionary=dictionary(word))
    for spelling in [word, unicodedata.normalize("NFKC", word), "ps5プロ"]:
        assert tokens(f"{spelling}を買う", tokenizer) == [spelling, "買う"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("語,名詞,ゴ,余り", "4 columns"),
        ("読み,単語,品詞", "in the order"),
        (",名詞,ゴ", "1 to 50 characters"),
        ("語" * 51, "1 to 50 characters"),
        (IPADIC.replace("4000", "安い"), "whole numbers"),
        (IPADIC.replace("774", "9999"), "context ids"),
        (IPADIC.replace("4000", "9" * 12), "cost"),
        ('"語,名詞,ゴ\n' + SIMPLE, "not CSV"),
    ],
)
def test_a_bad_row_is_named(dictionary, row, message):
    with pytest.raises(shiwake.DataError, match=rf"words\.csv, line 4: .*{message}"):
        tokens("猫", user_dictionary=dictionary(f"{SIMPLE}\n{row}"))


def test_an_empty_or_missing_dictionary_is_named(dictionary, tmp_path):
    with pytest.raises(shiwake.DataError, match=r"words\.csv has no words"):
        tokens("猫", user_dictionary=dictionary(""))
    with pytest.raises(shiwake.MissingFileError, match=r"absent\.csv"):
        tokens("猫", user_dictionary=tmp_path / "absent.csv")


def test_copies_carry_the_entries(dictionary):
    path = dictionary(SIMPLE)
    pickled = pickle.dumps(janome(user_dictionary=path))
    copied = copy.deepcopy(janome(user_dictionary=path))
    state = janome(user_dictionary=path).get_state()
    path.unlink()
    restored = janome(user_dictionary=path)
    restored.set_state(state)
    for tokenizer in [pickle.loads(pickled), copied, restored]:
        assert tokens(SENTENCE, tokenizer) == WORDS


@pytest.mark.parametrize("entries", [None, [["語"]], [["語", "語", "名詞", 1, 1.0, 1]]])
def test_damaged_state_is_refused(entries):
    with pytest.raises(ValueError, match=r"damaged|whole numbers"):
        janome().set_state({"entries": entries})


def test_a_model_works_saved_or_pickled_without_its_dictionary(dictionary, tmp_path):
    path = dictionary(SIMPLE)
    model = shiwake.TextClassifier(tokenizer=("janome", {"user_dictionary": path}))
    model.fit(["鬼滅の刃を読んだ", "東京スカイツリーに登った"], ["漫画", "観光"])
    model.save(tmp_path / "model.shiwake")
    path.unlink()
    for other in [shiwake.load(tmp_path / "model.shiwake"), pickle.loads(pickle.dumps(model))]:
        assert set(WORDS) <= set(other.analyze(SENTENCE))
        assert other.classify("鬼滅の刃が好き").label == "漫画"


@pytest.mark.parametrize("texts", [["鬼滅の刃を読んだ", "東京に登った"], ["a comic", "a tower"]])
@pytest.mark.parametrize(
    "settings",
    [
        lambda path: {"tokenizer": ("janome", {"user_dictionary": str(path)})},
        lambda path: {"tokenizer": {"name": "janome", "user_dictionary": path}},
        lambda path: {"tokenizer": janome(user_dictionary=f"../{path.parent.name}/{path.name}")},
        lambda path: {
            "classifier": (
                "voting",
                {"members": ["fast", {"tokenizer": ("janome", {"user_dictionary": path})}]},
            )
        },
    ],
    ids=["pair", "table", "object", "member"],
)
def test_a_model_file_does_not_say_where_its_dictionary_was(tmp_path, monkeypatch, settings, texts):
    (folder := tmp_path / "secret-client").mkdir()
    (path := folder / "words.csv").write_text(SIMPLE, "utf-8")
    monkeypatch.chdir(folder)
    model = shiwake.TextClassifier(**settings(path)).fit(texts, ["comic", "tour"])
    model.save(saved := tmp_path / "model.shiwake")
    path.unlink()
    with ZipFile(saved) as archive:
        assert not any(b"secret-client" in archive.read(name) for name in archive.namelist())
    assert shiwake.load(saved).classify_many(texts) == model.classify_many(texts)


@pytest.fixture(scope="module")
def classic():
    return shiwake.TextClassifier(preset="classic").fit(
        ["猫 が 来 た", "犬 も 来 た"], ["猫", "犬"]
    )


def test_one_character_words_are_features(classic):
    assert list(classic.predict(["犬 が 来 た", "猫 も 来 た"])) == ["犬", "猫"]


@pytest.mark.parametrize("battery", ["バッテリー", "ﾊﾞｯﾃﾘｰ", "ハ\u3099ッテリー"])
def test_a_model_unifies_spellings_and_keeps_negation(classic, battery):
    assert classic.analyze(f"{battery}が届かない。返金して") == [
        "バッテリー",
        "届く",
        "ない",
        "返金",
    ]
