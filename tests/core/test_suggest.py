import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

TAUGHT = [f"{words} {n}" for n in range(12) for words in ("apple pear", "hammer drill")]
LABELS = ["fruit", "tools"] * 12
TOPICS = ["荷物がまだ届きません", "請求の金額が違う", "password reset please", "broken screen"]


@pytest.fixture(scope="module")
def model():
    return shiwake.TextClassifier("fast").fit(TAUGHT, LABELS)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("settings", [{}, {"classifier": "voting"}])
def test_close_calls_are_chosen(settings, several):
    labels = [[label] for label in LABELS] if several else LABELS
    model = shiwake.TextClassifier("fast", **settings).fit(TAUGHT, labels)
    clear = [f"{text} x{n}" for n in range(10) for text in TAUGHT]
    close = ["apple hammer", "drill and then pear"]
    chosen = shiwake.suggest(model, clear + close, n=2)
    assert len(chosen) == 2
    assert min(chosen) >= len(clear)


@pytest.mark.parametrize("model", [None, "classic", {"classifier": "voting"}])
def test_a_first_batch_reaches_every_topic_however_unequal(model):
    topics = [0] * 60 + [1] * 20 + [2] * 10 + [3] * 10
    texts = [f"{TOPICS[topic]} {1000 + n}" for n, topic in enumerate(topics)]
    assert sorted(topics[row] for row in shiwake.suggest(model, texts, n=4)) == [0, 1, 2, 3]


def test_a_large_batch_is_whole_and_the_same_each_time():
    texts = [chr(0x4E00 + n % 500) + chr(0x6000 + n // 500) for n in range(3_100)]
    chosen = shiwake.suggest("fast", texts, n=401)
    assert len(set(chosen)) == 401
    assert chosen == shiwake.suggest("fast", iter(texts), n=401)


def test_blanks_copies_and_rows_with_a_label_are_never_chosen(model, reloaded):
    texts = [
        "",
        " \u3000",
        "APPLE pear 1",
        "a new one",
        "Ａ NEW  one",
        "done",
        "Done ",
        "ﾃｽﾄ",
        "テスト",
    ]
    assert sorted(shiwake.suggest(reloaded(model), texts, skip=[6])) == [3, 7]
    assert sorted(shiwake.suggest(None, texts, skip=[6])) == [2, 3, 7]
    assert shiwake.suggest(model, TAUGHT) == shiwake.suggest(model, []) == []


def test_fields_tell_rows_apart():
    rows = [{"size": size} for size in range(24)]
    model = shiwake.TextClassifier(fields=["size"]).fit(rows, ["small"] * 12 + ["large"] * 12)
    pool = [{"size": size} for size in (3, None, 11.5, 11.5, 40)]
    assert sorted(shiwake.suggest(model, pool)) == [2, 4]
    assert sorted(shiwake.suggest({"fields": ["size"]}, pool)) == [0, 2, 4]


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 2.5}, {"skip": [9]}, {"skip": ["a"]}])
def test_unusable_options_are_refused(options):
    with pytest.raises(shiwake.SettingsError, match=next(iter(options))):
        shiwake.suggest(None, ["one", "two"], **options)


@given(st.lists(st.text("aAbあ! ", max_size=3), max_size=12), st.integers(1, 8), st.booleans())
def test_as_many_different_texts_are_chosen_as_there_can_be(model, texts, n, fitted):
    keys = [text.lower().replace(" ", "") for text in texts]
    chosen = [keys[row] for row in shiwake.suggest(model if fitted else "fast", texts, n)]
    assert len(chosen) == len(set(chosen) - {""}) == min(n, len(set(keys) - {""}))
