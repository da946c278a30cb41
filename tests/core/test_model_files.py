"""Saving and loading."""

import errno
import json
import os
import pickle
import signal
import subprocess
import sys
import zipfile

import pytest
from sklearn.linear_model import RidgeClassifier

import shiwake
from shiwake import TextClassifier

NEW = ["my parcel is late", "請求書の金額が違います", "unheard of", ""]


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


def test_words_that_min_df_dropped_are_not_in_the_file(path):
    model = TextClassifier("fast", vectorizer=("tfidf", {"min_df": 2}))
    model.fit(["wine for tanaka", "wine", "tea", "tea"], [0, 0, 1, 1]).save(path)
    with zipfile.ZipFile(path) as archive:
        assert b"wine" in archive.read("manifest.json")
        assert b"tanaka" not in archive.read("manifest.json")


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


def test_a_kill_during_save_leaves_the_old_file(path):
    script = """if True:
        import os, signal, sys, zipfile, shiwake

        def die_after_one_member(archive, *arguments, open=zipfile.ZipFile.open, **options):
            if archive.namelist():
                archive.fp.flush()
                os.kill(os.getpid(), signal.SIGKILL)
            return open(archive, *arguments, **options)

        model = shiwake.load(sys.argv[1])
        zipfile.ZipFile.open = die_after_one_member
        model.save(sys.argv[1])
    """
    old = path.read_bytes()
    assert subprocess.call([sys.executable, "-c", script, path]) == -signal.SIGKILL
    assert path.read_bytes() == old
    [draft] = path.parent.glob(".*.part")
    assert 0 < draft.stat().st_size < len(old)


def test_a_disk_that_fills_during_save_leaves_the_old_file_and_nothing_else(path, python):
    script = """
        import os, resource, shiwake
        model, size = shiwake.load("model.shiwake"), os.path.getsize("model.shiwake")
        for room in (size - 1, size // 2, 0):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            try:
                model.save("model.shiwake")
            except shiwake.FileError as error:
                print(error)
    """
    old = path.read_bytes()
    assert python(script).splitlines() == ["Cannot write model.shiwake: File too large."] * 3
    assert [file.read_bytes() for file in path.parent.iterdir()] == [old]


def test_a_model_of_nearly_all_zeros_is_not_refused_for_what_it_unpacks_to(english, reloaded):
    model = TextClassifier("incremental", vectorizer=("hashing", {"n_features": 2**22}))
    model.partial_fit(*english)
    assert reloaded(model).classify_many(NEW) == model.classify_many(NEW)


def test_a_tokenizer_given_as_an_object_needs_no_file_after_loading(tickets, reloaded, tmp_path):
    words = tmp_path / "words.csv"
    words.write_text("請求書,名詞", "utf-8")
    janome = shiwake.Registry().find("tokenizer", "janome").factory(user_dictionary=words)
    loaded = reloaded(TextClassifier("classic", tokenizer=janome).fit(*tickets))
    words.unlink()
    assert "請求書" in pickle.loads(pickle.dumps(loaded)).fit(*tickets).analyze(NEW[1])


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
