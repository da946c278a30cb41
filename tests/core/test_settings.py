"""How the user's settings, in Python or TOML, go on top of a preset."""

import pytest

import shiwake
from shiwake import TextClassifier

TEXTS = ["red wines", "the white wine", "green teas", "the black tea"]
LABELS = ["wine", "wine", "tea", "tea"]


def resolved(model):
    return model.fit(TEXTS, LABELS).describe()


def names(components):
    return [component["name"] for component in components]


@pytest.fixture
def toml(tmp_path):
    def toml(text, encoding="utf-8", **overrides):
        (tmp_path / "settings.toml").write_text(text, encoding=encoding)
        return TextClassifier.from_toml(tmp_path / "settings.toml", **overrides)

    return toml


def test_what_is_left_out_comes_from_the_preset():
    plain = resolved(TextClassifier("classic"))
    changed = resolved(TextClassifier("classic", classifier="complement-nb"))
    assert changed["classifier"]["name"] == "complement-nb"
    for stage in ("tokenizers", "normalizers", "vectorizers"):
        assert changed[stage] == plain[stage]


@pytest.mark.parametrize(
    ("normalizers", "tokens"),
    [
        ([], ["The", "Wines"]),
        ("lowercase", ["the", "wines"]),
        (["lowercase", "porter"], ["the", "wine"]),
        (["lowercase", ("stopwords", {"extra": ["wines"], "keep": ["the"]})], ["the"]),
    ],
)
def test_normalizers_replace_the_presets(normalizers, tokens):
    assert TextClassifier("classic", normalizers=normalizers).analyze("The Wines") == tokens


def test_a_component_is_a_name_a_pair_a_table_or_an_object():
    count = shiwake.Registry().find("vectorizer", "count").factory
    bigrams = {"ngram_range": (2, 2)}
    specs = ["count", ("count", bigrams), {"name": "count", **bigrams}, count(**bigrams)]
    blocks = resolved(TextClassifier("fast", normalizers=[], vectorizer=specs))["vectorizers"]
    assert names(blocks) == ["count"] * 4
    assert [block["features"] for block in blocks] == [9, 6, 6, 6]


def test_options_given_with_an_object_are_not_dropped():
    words = shiwake.Registry().find("tokenizer", "words").factory()
    model = TextClassifier("fast", tokenizer=(words, {"punctuation": True}))
    assert model.analyze("wine!") == ["wine", "!"]
    assert not words.punctuation


def test_options_without_a_name_go_to_the_presets_components():
    model = TextClassifier("classic").set_params(classifier__alpha=0.5, vectorizer__min_df=2)
    description = resolved(model)
    assert description["classifier"]["name"] == "multinomial-nb"
    assert description["classifier"]["options"]["alpha"] == 0.5
    assert [block["features"] for block in description["vectorizers"]] == [2]


def test_options_without_a_name_go_to_the_presets_tokenizer():
    model = TextClassifier("fast")
    assert model.set_params(tokenizer__punctuation=True).analyze("wine!") == ["wine", "!"]
    assert model.set_params(tokenizer__punctuation=False).analyze("wine!") == ["wine"]


def test_every_parameter_on_offer_can_be_set_to_itself():
    model = TextClassifier(tokenizer={"en": "words"}, classifier=("nbsvm", {"C": 2}))
    before = resolved(model)
    assert resolved(model.set_params(**model.get_params())) == before


def test_repr_shows_only_what_was_chosen():
    assert repr(TextClassifier("fast", n_jobs=2)) == "TextClassifier(preset='fast', n_jobs=2)"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_toml_gives_the_model_that_python_gives(toml, encoding):
    settings = """
        preset = "classic"
        normalizers = ["lowercase", { name = "stopwords", extra = ["赤"] }]
        tokenizer = { en = { name = "words", pairs = false } }
        class_weight = { tea = 2 }

        [[vectorizer]]
        name = "tfidf"
        ngram_range = [1, 2]

        [[vectorizer]]
        name = "count"

        [classifier]
        alpha = 0.5
    """
    expected = TextClassifier(
        "classic",
        normalizers=["lowercase", ("stopwords", {"extra": ["赤"]})],
        tokenizer={"en": ("words", {"pairs": False})},
        class_weight={"tea": 2},
        vectorizer=[("tfidf", {"ngram_range": (1, 2)}), "count"],
        classifier=("multinomial-nb", {"alpha": 0.5}),
    )
    model = toml(settings, encoding)
    assert resolved(model) == resolved(expected)
    assert model.classify_many(TEXTS) == expected.classify_many(TEXTS)


def test_keywords_override_the_file(toml):
    model = toml('preset = "classic"\nrandom_state = 3', preset="fast")
    assert (model.preset, model.random_state) == ("fast", 3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("preset = fast", "not valid TOML"),
        ('clasifier = "nbsvm"', "Did you mean 'classifier'"),
        ('preset = "clasic"', "Did you mean 'classic'"),
        ('classifier = "nb-svm"', "Did you mean 'nbsvm'"),
        ('classifier = ["nbsvm", "knn"]', "one classifier"),
        ('classifier = { name = "nbsvm", C = -1 }', "nbsvm.*above 0"),
        ('vectorizer = { name = "tfidf", mindf = 2 }', "Did you mean 'min_df'"),
        ("vectorizer = []", "at least one vectorizer"),
        ('language = "jp"', "The choices are: en, ja"),
        ('tokenizer = { jp = "janome" }', "The choices are: en, ja"),
        ('tokenizer = { en = "janome" }', "does not serve the language 'en'"),
        ('tokenizer = "janome"\nlanguage = "en"', "serves none of: en"),
        ('classifier = "voting"\nvectorizer = "count"', "would go unused"),
        ("n_jobs = 0", "n_jobs"),
        ("random_state = -1", "random_state"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_cause(toml, settings, cause):
    with pytest.raises(shiwake.SettingsError, match=cause):
        resolved(toml(settings))


@pytest.mark.parametrize(
    "settings",
    [
        "preset = 3",
        'preset = ["fast"]',
        "language = 3",
        'language = ["en", "ja"]',
        'validate = "false"',
        'registry = "mine"',
        "classifier = 3",
        'tokenizer = ["nltk", "janome"]',
        'tokenizer = { en = ["nltk", "words"] }',
    ],
)
def test_a_setting_of_the_wrong_type_is_refused(toml, settings):
    with pytest.raises(shiwake.ShiwakeError):
        resolved(toml(settings))


def test_a_missing_settings_file_is_named(tmp_path):
    with pytest.raises(shiwake.MissingFileError, match=r"absent\.toml"):
        TextClassifier.from_toml(tmp_path / "absent.toml")
