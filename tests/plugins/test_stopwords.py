import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

stopwords = shiwake.Registry().find("normalizer", "stopwords").factory


def kept(words, **options):
    return " ".join(filter(None, map(stopwords(**options).normalize_token, words.split())))


def test_function_words_are_dropped():
    assert kept("The Soup was not tasty and it’s cold") == "Soup not tasty cold"
    assert kept("この 荷物 は 届く ない") == "荷物 届く ない"


@pytest.mark.parametrize(
    "negations",
    [
        "not no n't never nor neither none nothing without cannot don't isn’t",
        "ない なかっ なく ぬ ん ず まい 不 非 未 無",
    ],
)
def test_negation_is_kept(negations):
    assert kept(negations) == negations


def test_words_can_be_added_and_kept():
    assert kept("the br a 弊社 pc", extra=["BR", "弊社", "ＰＣ"], keep=["The"]) == "the"


@pytest.mark.parametrize("options", [{"extra": "br"}, {"keep": [1]}, {"extra": None}])
def test_an_option_must_be_a_list_of_words(options):
    with pytest.raises(shiwake.SettingsError, match="list of words"):
        stopwords(**options)


@given(st.text(min_size=1))
def test_keep_wins_and_changes_nothing(word):
    assert stopwords(extra=[word]).normalize_token(word) is None
    assert stopwords(extra=[word], keep=[word]).normalize_token(word) == word
