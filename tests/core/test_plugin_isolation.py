"""A plugin that is broken, or that a model does not use, troubles nothing else."""

import pytest

import shiwake
from shiwake import TextClassifier, Verdict


class NeedsLibrary:
    suffixes = (".abc",)

    def __init__(self):
        import absent_library  # noqa: F401


class Crashes(NeedsLibrary):
    def __init__(self):
        raise RuntimeError("no licence")


class NoSuffixes(NeedsLibrary):
    def __init__(self):
        self.suffixes = None

    def read(self, source):
        return []


class CannotRecognize:
    def read(self, source):
        return []

    def recognize(self, source):
        import absent_library  # noqa: F401


@pytest.mark.parametrize(
    ("reader", "error", "cause"),
    [
        (NeedsLibrary, shiwake.MissingDependencyError, "absent_library"),
        (NoSuffixes, shiwake.PluginError, "suffixes"),
        (Crashes, shiwake.PluginError, "no licence"),
    ],
)
def test_a_reader_that_cannot_be_made_fails_only_its_format(
    offering, tmp_path, reader, error, cause
):
    registry = offering(readers={"abc": reader})
    for name in ("data.csv", "data", "data.abc"):
        (tmp_path / name).write_text("text,label\nwine,a\ntea,b\n")
    assert shiwake.read(tmp_path / "data.csv", registry=registry).labels == ["a", "b"]
    assert shiwake.read(tmp_path / "data", registry=registry).labels == ["a", "b"]
    with pytest.raises(error, match=f"'abc'.*{cause}"):
        shiwake.read(tmp_path / "data.abc", registry=registry)


def test_a_reader_that_cannot_recognize_is_passed_over(offering, tmp_path):
    (tmp_path / "data").write_text("text,label\nwine,a\ntea,b\n")
    with pytest.warns(shiwake.ShiwakeWarning, match="reader 'abc'.*absent_library"):
        data = shiwake.read(tmp_path / "data", registry=offering(readers={"abc": CannotRecognize}))
    assert data.labels == ["a", "b"]


@pytest.mark.parametrize("language", [NeedsLibrary, CannotRecognize])
def test_a_language_that_cannot_work_is_passed_over(offering, english, language):
    model = TextClassifier("fast", registry=offering(languages={"xx": language}))
    with pytest.warns(shiwake.ShiwakeWarning, match="language 'xx'.*absent_library"):
        assert model.fit(*english).score(*english) > 0.9


class French:
    def recognize(self, text):
        return Verdict.YES if "ç" in text else Verdict.NO


@pytest.mark.parametrize(
    ("preset", "method"),
    [
        ("default", "fit"),
        ("classic", "fit"),
        ("incremental", "fit"),
        ("incremental", "partial_fit"),
    ],
)
def test_a_model_needs_a_language_only_if_it_claimed_a_text(offering, tmp_path, preset, method):
    registry, path = offering(languages={"fr": French}), tmp_path / "model.shiwake"
    texts, labels, settings = ["late parcels", "荷物が届かない"], [0, 1], {"registry": registry}
    model = getattr(TextClassifier(preset, **settings), method)(texts, labels)
    model.save(path)
    assert shiwake.load(path).classify_many(texts) == model.classify_many(texts)
    getattr(TextClassifier(preset, **settings), method)([*texts, "ça va"], [*labels, 0]).save(path)
    with pytest.raises(shiwake.MissingDependencyError, match="language 'fr'"):
        shiwake.load(path)


def test_a_language_that_comes_in_a_later_batch_is_routed_as_in_one_fit(offering):
    model = TextClassifier("incremental", registry=offering(languages={"fr": French}))
    model.partial_fit(["wine", "tea"], [0, 1]).partial_fit(["ça running"], [0])
    assert model.analyze("ça running") == ["ça", "running"]


def test_an_incremental_model_keeps_a_language_that_has_its_own_tokenizer(offering):
    registry = offering(languages={"fr": French})
    model = TextClassifier("incremental", tokenizer={"fr": list}, registry=registry)
    assert model.partial_fit(["wine", "tea"], [0, 1]).analyze("ça") == ["ç", "a"]
