"""Saving and loading."""

import errno
import io
import json
import os
import pickle
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import shiwake
from shiwake import TextClassifier

NEW = ["my parcel is late", "請求書の金額が違います", "unheard of", ""]
MANIFEST = "manifest.json"


class Unregistered:
    def tokenize(self, text):
        return text.split()


@pytest.fixture(scope="module")
def model(english):
    return TextClassifier("fast").fit(english[0][:24], english[1][:24])


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.shiwake")
    return tmp_path / "model.shiwake"


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def arrays_in(members):
    return {name: np.load(io.BytesIO(data)) for name, data in members.items() if name != MANIFEST}


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "default"},
        {"preset": "classic", "language": "ja", "class_weight": {"billing": 2}},
        {"preset": "fast", "vectorizer": ["one-hot", "hashing"], "random_state": 7},
        {"preset": "fast", "vectorizer": ("tfidf", {"ngram_range": (2, 3), "max_features": 99})},
    ],
    ids=str,
)
def test_save_then_load_changes_nothing(tickets, settings, reloaded, tmp_path):
    model = TextClassifier(**settings).fit(*tickets)
    loaded = reloaded(model)
    assert loaded.classify_many(NEW) == model.classify_many(NEW)
    assert loaded.describe() == model.describe()
    assert loaded.get_params() == model.get_params()
    loaded.save(tmp_path / "again.shiwake")
    first, second = (file.read_bytes() for file in tmp_path.iterdir())
    assert first == second


def test_the_same_data_and_seed_give_the_same_bytes_in_another_process(tickets, python, tmp_path):
    script = """
        import json, sys, shiwake
        for preset in ("default", "classic"):
            shiwake.TextClassifier(preset, n_jobs=2).fit(*json.loads(sys.argv[1])).save(preset)
    """
    python(script, json.dumps(tickets), PYTHONHASHSEED="1", TZ="Asia/Tokyo")
    for preset in ("default", "classic"):
        TextClassifier(preset, n_jobs=1).fit(*tickets).save(tmp_path / "here")
        assert (tmp_path / "here").read_bytes() == (tmp_path / preset).read_bytes()


def test_a_file_is_a_manifest_and_plain_arrays(path):
    members = unpack(path)
    assert json.loads(members[MANIFEST])["version"] == 1
    assert {array.dtype.kind for array in arrays_in(members).values()} <= set("biuf")


def test_words_that_min_df_dropped_are_not_in_the_file(path):
    model = TextClassifier("fast", vectorizer=("tfidf", {"min_df": 2}))
    model.fit(["wine for tanaka", "wine", "tea", "tea"], [0, 0, 1, 1]).save(path)
    assert b"wine" in unpack(path)[MANIFEST]
    assert b"tanaka" not in unpack(path)[MANIFEST]


def test_a_file_cut_short_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in [*range(0, len(whole), len(whole) // 40), len(whole) - 1]:
        path.write_bytes(whole[:length])
        with pytest.raises(shiwake.ModelFileError, match=r"model\.shiwake.*cut short"):
            shiwake.load(path)


def test_a_changed_byte_is_refused_or_harmless(model, path):
    whole = path.read_bytes()
    for place in range(0, len(whole), len(whole) // 200):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with suppress(shiwake.ModelFileError):
            assert shiwake.load(path).classify_many(NEW) == model.classify_many(NEW)


@pytest.mark.parametrize(
    "content",
    [b"text,label\n", pickle.dumps({}), {"book.xml": ""}, {MANIFEST: "{}"}, {MANIFEST: "[]"}],
    ids=["csv", "pickle", "zip", "another manifest", "a list"],
)
def test_a_foreign_file_is_refused(path, content):
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        pack(path, content)
    with pytest.raises(shiwake.ModelFileError, match="not a shiwake model"):
        shiwake.load(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    members = unpack(path)
    pack(path, members | {MANIFEST: json.dumps(json.loads(members[MANIFEST]) | {"version": 99})})
    with pytest.raises(shiwake.ModelFileError, match=r"version 99.*Upgrade"):
        shiwake.load(path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda array: array[:-1],
        lambda array: array[None],
        lambda array: array.astype(object),
        lambda array: array * np.nan,
    ],
    ids=["shorter", "another shape", "pickled", "not numbers"],
)
def test_any_unsound_array_is_refused_on_loading(path, damage):
    members = unpack(path)
    for name, array in arrays_in(members).items():
        pack(path, members | {name: npy(damage(array))})
        with pytest.raises(shiwake.ModelFileError, match="damaged"):
            shiwake.load(path)


@pytest.mark.parametrize("index", [-9, 2**31 - 1])
def test_an_index_out_of_range_is_refused_or_harmless(path, index):
    members = unpack(path)
    for name, array in arrays_in(members).items():
        if array.dtype.kind in "iu":
            pack(path, members | {name: npy(np.append(array[:-1], index).astype(np.int32))})
            with suppress(shiwake.ModelFileError):
                assert np.isfinite(shiwake.load(path).predict_proba(NEW)).all()


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("labels", ["d", "c", "b", "a"]),
        ("labels", ["a"]),
        ("form", "lists"),
        ("routes", {"xx": 0}),
        ("vectorizers", []),
        ("widths", [1]),
        ("classifier", None),
        ("calibration", {}),
        ("validation", "good"),
    ],
    ids=str,
)
def test_a_manifest_that_contradicts_itself_is_refused_on_loading(path, part, value):
    members = unpack(path)
    manifest = json.loads(members[MANIFEST])
    assert part in manifest["model"]["pipeline"]
    manifest["model"]["pipeline"][part] = value
    pack(path, members | {MANIFEST: json.dumps(manifest)})
    with pytest.raises(shiwake.ModelFileError, match="damaged"):
        shiwake.load(path)


def test_a_path_that_cannot_be_used_is_named(model, tmp_path):
    for use in (shiwake.load, model.save):
        with pytest.raises(shiwake.MissingFileError, match="absent"):
            use(tmp_path / "absent" / "model.shiwake")
        with pytest.raises(shiwake.FileError, match=tmp_path.name):
            use(tmp_path)


@pytest.mark.parametrize(
    ("mishap", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), shiwake.FileError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_save_leaves_the_old_file_and_nothing_else(path, mishap, raised, monkeypatch):
    def fail(descriptor):
        raise mishap

    old = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        TextClassifier("fast").fit(["wine", "tea"], [0, 1]).save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [old]


def test_a_component_that_no_plugin_offers_cannot_be_saved(english, path):
    old = path.read_bytes()
    with pytest.raises(shiwake.ModelFileError, match=r"'Unregistered'.*shiwake\.register"):
        TextClassifier("fast", tokenizer=Unregistered()).fit(*english).save(path)
    assert path.read_bytes() == old


def test_a_foreign_estimator_loads_only_when_trusted_by_name(english, path):
    model = TextClassifier("fast", classifier=RidgeClassifier()).fit(*english)
    model.save(path)
    ridge = f"{RidgeClassifier.__module__}.RidgeClassifier"
    for trusted in ([], ["sklearn.svm.SVC"]):
        with pytest.raises(shiwake.ModelFileError, match=rf"trusted=\['{ridge}'\]"):
            shiwake.load(path, trusted=trusted)
    assert shiwake.load(path, trusted=[ridge]).classify_many(NEW) == model.classify_many(NEW)


def test_a_foreign_estimator_gives_the_same_bytes_too(english, tmp_path):
    models = [TextClassifier("fast", classifier=RidgeClassifier()).fit(*english) for _ in range(2)]
    for number, model in enumerate(models):
        model.save(tmp_path / f"{number}.shiwake")
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == 1
