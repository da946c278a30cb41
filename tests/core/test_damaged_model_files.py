"""Model files that are cut short, altered, foreign or newer."""

import hashlib
import io
import json
import pickle
import shutil
import tracemalloc
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import shiwake

MODELS = Path(__file__).parent.parent / "fixtures" / "models"
NEW = ["my parcel is late", "請求書の金額が違います", "unheard of", ""]
MANIFEST, CHECKSUMS = "manifest.json", "SHA256SUMS"


@pytest.fixture
def path(request, tmp_path):
    name = getattr(request, "param", "default")
    return shutil.copy(MODELS / f"{name}.shiwake", tmp_path / "model.shiwake")


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def forge(path, members):
    """Pack members with checksums that match, so that the checks behind those are reached."""
    names = sorted(members.keys() - {CHECKSUMS})
    lines = [f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in names]
    pack(path, members | {CHECKSUMS: "".join(lines)})


@contextmanager
def forged_pipeline(path):
    members = unpack(path)
    manifest = json.loads(members[MANIFEST])
    yield manifest["model"]["pipeline"]
    forge(path, members | {MANIFEST: json.dumps(manifest).encode()})


def assert_refused(path, cause=r"was altered \("):
    with pytest.raises(shiwake.ModelFileError, match=cause):
        shiwake.load(path)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def arrays_in(members):
    return {name: np.load(io.BytesIO(data)) for name, data in members.items() if ".npy" in name}


def test_a_file_is_a_manifest_and_plain_arrays(path):
    shiwake.load(path).save(path)
    members = unpack(path)
    assert json.loads(members[MANIFEST])["version"] == 2
    assert {array.dtype.kind for array in arrays_in(members).values()} <= set("biuf")


def test_a_file_that_is_only_packed_anew_loads(path):
    expected = shiwake.load(path).classify_many(NEW)
    forge(path, dict(reversed(unpack(path).items())))
    assert shiwake.load(path).classify_many(NEW) == expected


def test_a_member_that_was_changed_or_dropped_is_noticed_in_a_sound_zip(path):
    members = unpack(path)
    pack(path, members | {MANIFEST: members[MANIFEST].replace(b"billing", b"bills")})
    assert_refused(path, "altered: its checksums")
    for name in members.keys() - {MANIFEST}:
        pack(path, members | {name: members[name][:-1] + b"?"})
        assert_refused(path, "altered: its checksums")
        pack(path, {other: data for other, data in members.items() if other != name})
        assert_refused(path, "altered: its checksums")


def test_a_file_cut_short_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in [*range(0, len(whole), len(whole) // 40), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert_refused(path, r"model\.shiwake.*cut short")


def test_a_changed_byte_is_refused_or_harmless(path):
    model, whole = shiwake.load(path), path.read_bytes()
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
    assert_refused(path, "not a shiwake model")


def test_a_newer_file_asks_for_an_upgrade(path):
    members = unpack(path)
    pack(path, members | {MANIFEST: json.dumps(json.loads(members[MANIFEST]) | {"version": 99})})
    assert_refused(path, r"version 99.*Upgrade")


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
        forge(path, members | {name: npy(damage(array))})
        assert_refused(path)


@pytest.mark.parametrize("index", [-9, 2**31 - 1])
def test_an_index_out_of_range_is_refused_or_harmless(path, index):
    members = unpack(path)
    for name, array in arrays_in(members).items():
        if array.dtype.kind in "iu":
            forge(path, members | {name: npy(np.append(array[:-1], index).astype(np.int32))})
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
    with forged_pipeline(path) as pipeline:
        assert part in pipeline
        pipeline[part] = value
    assert_refused(path)


@pytest.mark.parametrize("path", ["drift"], indirect=True)
@pytest.mark.parametrize(
    ("part", "key", "sound", "unsound"),
    [
        ("word_counts", "rows", 1, 0),
        ("usual_confidence", "rows", 1, 0),
        ("usual_confidence", "labelled", 0.5, 2),
        ("usual_confidence", "chance_right", 0.5, -1),
    ],
)
def test_an_unsound_summary_for_drift_is_refused_on_loading(path, part, key, sound, unsound):
    with forged_pipeline(path) as pipeline:
        pipeline[part][key] = sound
    assert shiwake.drift(shiwake.load(path), NEW * 7)["lacks"] == []
    with forged_pipeline(path) as pipeline:
        pipeline[part][key] = unsound
    assert_refused(path)


@pytest.mark.parametrize(
    ("name", "megabytes", "declared", "method", "cause"),
    [
        ("0.npy", 120, None, zipfile.ZIP_DEFLATED, "unpacks to more than 100 MB"),
        (MANIFEST, 12, None, zipfile.ZIP_DEFLATED, "unpacks to more than 100 MB"),
        ("0.npy", 12, 100, zipfile.ZIP_DEFLATED, "damaged"),
        ("0.npy", 12, 100, zipfile.ZIP_BZIP2, "not compressed with deflate"),
    ],
)
def test_a_small_file_is_never_unpacked_into_much(path, name, megabytes, declared, method, cause):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr(name, bytes(megabytes * 10**6))
        archive.getinfo(name).file_size = declared or megabytes * 10**6
    tracemalloc.start()
    try:
        assert_refused(path, cause)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_scores_that_cannot_be_described_are_refused_on_loading(path):
    with forged_pipeline(path) as pipeline:
        pipeline["validation"]["classes"] = [None]
    assert_refused(path)


def test_an_array_cannot_be_multiplied_or_claim_a_length(path):
    members = unpack(path)
    with forged_pipeline(path) as pipeline:
        pipeline["calibration"]["spare"] = pipeline["calibration"]["correction"]
    assert_refused(path)
    forge(path, members | {"0.npy": npy(np.empty((10**12, 0), bool))})
    assert_refused(path, "claims the shape")


@pytest.mark.parametrize("path", ["decision-tree", "knn"], indirect=True)
def test_row_offsets_that_wrap_around_are_refused(path):
    members = unpack(path)
    arrays = json.loads(members[MANIFEST])["model"]["pipeline"]["classifier"]["state"]["arrays"]
    name = arrays.get("values", arrays.get("examples"))["parts"][2]["file"]
    offsets = arrays_in(members)[name]
    offsets[-1] = -(2**31)
    forge(path, members | {name: npy(offsets)})
    assert_refused(path, "rows out of order")


@pytest.mark.parametrize("path", ["gaussian-nb"], indirect=True)
def test_totals_of_no_rows_are_refused(path):
    members = unpack(path)
    state = json.loads(members[MANIFEST])["model"]["pipeline"]["classifier"]["state"]
    forge(path, members | {state["documents"]["file"]: npy(np.array([0.0, 10, 10, 10]))})
    assert_refused(path, "too great for its rows")


@pytest.mark.parametrize("path", ["hashing"], indirect=True)
@pytest.mark.parametrize("columns", [2**26, 2**40])
def test_a_saved_option_cannot_claim_memory(path, columns):
    with forged_pipeline(path) as pipeline:
        pipeline["vectorizers"][0]["options"]["n_features"] = pipeline["widths"][0] = columns
    assert_refused(path)


@pytest.mark.parametrize("path", ["user-dictionary"], indirect=True)
@pytest.mark.parametrize(
    "change",
    [
        lambda record: record["state"].update(entries=[]),
        lambda record: record.pop("state"),
        lambda record: record.update(attributes={}) or record.pop("state"),
        lambda record: record.update(estimator={"$": "component", **record}, provider=None),
    ],
    ids=["no entries", "no state", "attributes", "an estimator"],
)
def test_a_saved_path_is_never_read(path, change):
    local = path.with_name("local.csv")
    local.write_text("請求書,名詞", "utf-8")
    with forged_pipeline(path) as pipeline:
        [janome] = (each for each in pipeline["tokenizers"] if each["name"] == "janome")
        janome["options"]["user_dictionary"] = str(local)
        change(janome)
    with suppress(shiwake.ModelFileError):
        assert "請求書" not in shiwake.load(path).analyze(NEW[1])


def test_a_foreign_estimator_cannot_be_packed_twice(english, path):
    shiwake.TextClassifier("fast", classifier=RidgeClassifier()).fit(*english).save(path)
    members = unpack(path)
    for name in [name for name in members if name.endswith(".skops")]:
        pack(inner := io.BytesIO(), unpack(io.BytesIO(members[name])), zipfile.ZIP_DEFLATED)
        members[name] = inner.getvalue()
    forge(path, members)
    assert_refused(path, "compressed twice")


@pytest.mark.parametrize("path", ["promises"], indirect=True)
@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["promise"]["labels"][0].update(threshold=2),
        lambda saved: saved["promise"]["labels"][0].update(target="high"),
        lambda saved: saved["promise"]["labels"][0].update(measure="f1"),
        lambda saved: saved["promise"]["labels"][0].update(label="unknown"),
        lambda saved: saved["promise"].update(raised=[{"label": "billing", "min_confidence": -1}]),
        lambda saved: saved["calibration"]["recall"].update(items=[[4, 0.5]]),
        lambda saved: saved["calibration"]["recall"].update(items=[[0, float("nan")]]),
        lambda saved: saved["calibration"].update(shift=float("inf")),
        lambda saved: saved["calibration"].update(class_weights=[1, 1, 1, 1]),
        lambda saved: saved["validation"].update(log_loss="low"),
    ],
)
def test_unsound_promises_and_weights_are_refused(path, damage):
    with forged_pipeline(path) as saved:
        damage(saved)
    assert_refused(path)


@pytest.mark.parametrize("path", ["promises"], indirect=True)
@pytest.mark.parametrize(
    ("key", "change"),
    [("class_weights", -9), ("conflicts", [0, 0, 4, 0]), ("conflicts", [0, 0, 0, 9])],
)
def test_unsound_arrays_of_a_calibration_are_refused(path, key, change):
    members = unpack(path)
    name = json.loads(members[MANIFEST])["model"]["pipeline"]["calibration"][key]["file"]
    forge(path, members | {name: npy(arrays_in(members)[name] + change)})
    assert_refused(path)
