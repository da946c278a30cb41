import subprocess
import sys
import unicodedata

import fugashi
import ipadic
import pytest
import shiwake
from hypothesis import given, settings
from hypothesis import strategies as st

from shiwake_mecab import MecabTokenizer

janome = shiwake.Registry().find("tokenizer", "janome").factory

OPTIONS = [
    {},
    {"base_forms": False},
    {"parts_of_speech": "all"},
    {"parts_of_speech": ["名詞,固有名詞", "動詞"]},
]
BLANKS = " \t\r\n\0\x1c\x85\xa0\u2028\u3000\ud83d"
odd_texts = st.builds(
    str.__mul__,
    st.text(st.sampled_from('猫が行った。、ア1a!,"%\\*😀' + BLANKS), max_size=30),
    st.sampled_from([1, 2, 150]),
)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=50)


def words(text, **options):
    return [token.text for token in MecabTokenizer(**options).tokenize(text)]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(
    "text",
    [
        "猫が 京都に行った!",
        "荷物が届かず、美味しくありません",
        "本当!?(笑)",
        "iPhoneのbatteryが膨らんだ",
        "天気\0晴れ\ud83d",
        "x" * 50,
        BLANKS,
    ],
    ids=ascii,
)
def test_sentences_get_the_tokens_of_janome(text, options):
    assert list(MecabTokenizer(**options).tokenize(text)) == list(janome(**options).tokenize(text))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_articles_get_nearly_the_tokens_of_janome(articles, options):
    text = unicodedata.normalize("NFKC", "\n".join(articles[:8]))
    ours, theirs = (set(each(**options).tokenize(text)) for each in (MecabTokenizer, janome))
    assert len(ours & theirs) > 0.97 * len(ours | theirs)


def test_lines_get_the_base_forms_of_fugashi(articles):
    tagger = fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -M 49")
    lines = [" ".join(line.split()) for article in articles for line in article.splitlines()]
    lines = [line for line in lines if len(line) <= 1000]  # Longer ones are analysed in pieces.
    expected = [[n.surface if n.is_unk else n.feature[6] for n in tagger(line)] for line in lines]
    assert [words(line, parts_of_speech="all") for line in lines] == expected


def test_unknown_letters_are_content_and_unknown_signs_are_not():
    assert words("한국の😀、𠮷") == ["한국", "𠮷"]


@seeded
@given(odd_texts)
def test_spans_cover_all_but_the_blanks(text):
    found = list(MecabTokenizer(base_forms=False, parts_of_speech="all").tokenize(text))
    covered = [place for token in found for place in range(token.start, token.end)]
    assert covered == [place for place, character in enumerate(text) if character not in BLANKS]
    assert all(token.text == text[token.start : token.end] for token in found)


@seeded
@given(st.lists(odd_texts, max_size=4), st.sampled_from(OPTIONS))
def test_a_batch_has_the_tokens_of_its_texts(texts, options):
    batch = MecabTokenizer(**options).tokenize_batch(texts)
    assert list(batch) == [words(text, **options) for text in texts]


@pytest.mark.parametrize("mark", "。、 \n")
@pytest.mark.parametrize("length", [996, 997, 998, 999, 1000])
def test_a_long_line_is_cut_between_words(mark, length):
    assert "図書館" in words("猫" * length + mark + "図書館" + "猫" * 99)


@pytest.mark.parametrize("character", "猫1aア \0😀")
def test_text_around_a_long_run_counts(character):
    found = words(f"天気、{character * 70_000}、図書館")
    assert (found[0], found[-1]) == ("天気", "図書館")


def test_classic_analyses_and_explains_as_with_janome():
    texts, labels = ["荷物が届かなかった", "色が気に入った"] * 3, ["苦情", "称賛"] * 3
    ours = shiwake.TextClassifier(preset="classic", tokenizer="mecab").fit(texts, labels)
    theirs = shiwake.TextClassifier(preset="classic").fit(texts, labels)
    text = "ﾊﾞｯﾃﾘｰが\0\n 届かなかった！"
    assert ours.analyze(text) == theirs.analyze(text) == ["バッテリー", "届く", "ない"]
    spans = ours.explain(text).spans
    assert spans == theirs.explain(text).spans
    assert {text[span.start : span.end] for span in spans} == {"届か", "なかっ"}


def test_mecab_is_not_loaded_until_it_is_used():
    script = (
        "import sys, shiwake; shiwake.Registry().find('tokenizer', 'mecab').factory();"
        "assert not {'fugashi', 'ipadic', 'janome'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
