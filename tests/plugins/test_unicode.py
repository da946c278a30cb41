"""The `words` tokenizer, and the `nfkc`, `lowercase` and `fold` normalizers."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

REGISTRY = shiwake.Registry()
Words = REGISTRY.find("tokenizer", "words").factory

any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("a '’猫が\u0301"))
any_words = st.builds(Words, punctuation=st.booleans(), pairs=st.booleans())


def words(text, **options):
    return [token.text for token in Words(**options).tokenize(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It ended. It began", "It ended It began"),
        ("don't, don’t, 'quoted'", "don't don't quoted"),
        ("a B2B e-mail", "a B2B e mail"),
        ("Привет, мир", "Привет мир"),
        ("배송이 늦어요", "배송이 늦어요"),
        ("cafe\u0301s", "cafe\u0301s"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("كَتَبَ الدرس", "كَتَبَ الدرس"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("one\0two\ud83dthree\u200bfour", "one two three four"),
        (" \n?!", ""),
    ],
)
def test_words_keep_their_marks_and_lose_their_punctuation(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "characters", "pairs"),
    [
        ("退钱，谢谢", "退 钱 谢 谢", "退钱 谢谢"),
        ("iPadのカバー", "iPad の カ バ ー", "のカ カバ バー"),
        ("กินดี", "กิ น ดี", "กิน นดี"),
        ("𠮷野", "𠮷 野", "𠮷野"),
    ],
)
def test_a_script_without_spaces_gives_characters_and_pairs(text, characters, pairs):
    assert words(text, pairs=False) == characters.split()
    assert sorted(words(text)) == sorted(f"{characters} {pairs}".split())


def test_punctuation_symbols_and_emoji_are_kept_on_request():
    assert words("$5?! ❤️😀", punctuation=True) == ["$", "5", "?", "!", "❤️", "😀"]


def test_real_english_gets_the_words_of_a_regular_expression(corpus):
    texts = [text for text in corpus("imdb-4k", rows=200)[0] if text.isascii()]
    expected = [re.findall(r"[^\W_]+(?:'[^\W_]+)*", text) for text in texts]
    assert list(Words().tokenize_batch(texts)) == expected


@given(any_words, any_text)
def test_each_token_says_where_it_stands(tokenizer, text):
    for token, start, end in tokenizer.tokenize(text):
        assert token == text[start:end].replace("’", "'") != ""


@given(any_words, st.lists(any_text))
def test_a_batch_has_the_tokens_of_each_text_and_spells_each_once(tokenizer, texts):
    batch = tokenizer.tokenize_batch(texts)
    assert list(batch) == [[token.text for token in tokenizer.tokenize(text)] for text in texts]
    assert len(batch.distinct) == len(set(batch.distinct))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("nfkc", "ﾊﾞｯﾃﾘｰ ハ\u3099 ＡＢＣ① ㈱ ﬁ\ud83d", "バッテリー バ ABC1 (株) fi\ud83d"),
        ("lowercase", "ÉCOLE Привет ΟΔΟΣ 猫\ud83d", "école привет οδος 猫\ud83d"),
    ],
    ids=["nfkc", "lowercase"],
)
def test_normalizers(name, text, expected):
    assert REGISTRY.find("normalizer", name).factory().normalize_text(text) == expected


fold = REGISTRY.find("normalizer", "fold").factory().normalize_text


@pytest.mark.parametrize(
    ("spellings", "folded"),
    [
        ("GRÖSSE größe GRÖẞE grö\xadße gro\u200d\u0308sse", "grösse"),
        ("İSTANBUL İstanbul I\u0307stanbul", "istanbul"),
        ("ΟΔΟΣ οδος", "οδοσ"),
        ("\ufeffre\u200bfu\u2060nd\u202c RE\U000e0020FUND", "refund"),
        ("葛\U000e0100飾 葛\ufe00飾", "葛飾"),
        ("❤\ufe0f", "❤"),
        ("كِتَابٌ كتـــاب", "كتاب"),
        ("שָׁלוֹם", "שלום"),
    ],
)
def test_fold_gives_a_word_one_spelling(spellings, folded):
    assert set(map(fold, spellings.split())) == {folded}


def test_fold_keeps_marks_that_change_the_word():
    words = "año café việt й ΐ ǰ ılık がぱ น้ำ किताब سأل آب مسؤول"
    assert fold(words) == words


def test_fold_drops_every_ignorable_character():
    import regex

    ignorable = regex.findall(r"\p{DI}", "".join(map(chr, range(0xF0000))))
    assert {fold(f"a{each}b") for each in ignorable} == {"ab"}


@given(st.text())
def test_folding_again_changes_nothing(text):
    once = fold(unicodedata.normalize("NFKC", text))
    assert fold(once) == once
