"""`embeddings`, `semantic` and `transformer`, on a real pretrained encoder."""

import json
import os
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

import shiwake
import shiwake.testing
from shiwake import TextClassifier


@pytest.fixture(scope="module")
def sentences(tiny_encoder):
    """The encoder as sentence-transformers itself runs it."""
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(tiny_encoder, device="cpu")


@pytest.fixture
def folder(sentences, tmp_path):
    sentences.save(str(tmp_path / "encoder"), create_model_card=False)
    return tmp_path / "encoder"


def embedding(model, classifier="logistic-regression", **options):
    vectorizer = "embeddings", {"model": model, **options}
    return TextClassifier(normalizers=[], vectorizer=vectorizer, classifier=classifier)


def fine_tuning(model, validate=False, **options):
    options = {"model": model, "epochs": 1, "learning_rate": 5e-4} | options
    return TextClassifier(classifier=("transformer", options), validate=validate)


class Keeping(LogisticRegression):
    def fit(self, features, labels):
        Keeping.features = features
        return super().fit(features, labels)


BOTH = pytest.mark.parametrize("make", [embedding, fine_tuning])


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_embeddings_are_those_of_sentence_transformers(english, sentences, tiny_encoder):
    texts, labels = english
    model = embedding(tiny_encoder, LogisticRegression(), prompt="ticket: ", scale=3)
    model.fit(texts, labels)
    vectors = 3 * sentences.encode(texts, prompt="ticket: ", normalize_embeddings=True)
    expected = LogisticRegression().fit(vectors, labels).decision_function(vectors)
    assert_allclose(model.decision_function(texts), expected, atol=0.01)


def test_landmarks_give_a_gaussian_kernel(english, sentences, tiny_encoder):
    texts = english[0]
    vectors = sentences.encode(texts, normalize_embeddings=True)
    expected = rbf_kernel(normalize(vectors - vectors.mean(axis=0)), gamma=1)
    model = embedding(tiny_encoder, Keeping(), landmarks=len(texts)).set_params(validate=False)
    model.fit(*english)
    assert_allclose(Keeping.features @ Keeping.features.T, expected, atol=1e-3)


def test_each_text_is_embedded_once_however_many_folds(english, folder, monkeypatch):
    from sentence_transformers import SentenceTransformer

    read, encode = [], SentenceTransformer.encode

    def spy(self, texts, **options):
        read.extend(texts)
        return encode(self, texts, **options)

    monkeypatch.setattr(SentenceTransformer, "encode", spy)
    candidates = {name: embedding(folder, name) for name in ("nbsvm", "linear-svm")}
    shiwake.compare(candidates, *english, n_jobs=2)
    assert sorted(read) == sorted(set(english[0]))


def test_a_folder_that_has_changed_is_read_again(english, folder):
    before = embedding(folder).fit(*english).decision_function(english[0])
    edit(folder / "1_Pooling" / "config.json", pooling_mode="cls")
    assert not np.allclose(embedding(folder).fit(*english).decision_function(english[0]), before)


def test_semantic_carries_what_it_learned_into_another_language(tickets, english):
    japanese = zip(
        *(row for row in zip(*tickets, strict=True) if not row[0].isascii()), strict=True
    )
    texts, labels = japanese
    assert TextClassifier().fit(*english).score(texts, labels) < 0.4
    model = TextClassifier("semantic").fit(*english)
    assert model.score(texts, labels) > 0.8
    assert model.familiarity(["zxqv wkjh", "😀😀"]).max() < 0.2


def test_semantic_takes_another_encoder_and_keeps_its_contract(english, tiny_encoder, offering):
    def small(survey):
        preset = shiwake.Registry().find("preset", "semantic").factory(survey)
        *words, (name, options) = preset.vectorizer
        return replace(preset, vectorizer=[*words, (name, options | {"model": tiny_encoder})])

    shiwake.testing.check("small", registry=offering(presets={"small": small}))
    model = TextClassifier("semantic").set_params(vectorizer__model=tiny_encoder).fit(*english)
    expected = TextClassifier("small", registry=offering(presets={"small": small})).fit(*english)
    assert model.describe()["vectorizers"] == expected.describe()["vectorizers"]


def test_an_ensemble_of_a_network_is_validated_on_one_fold(english, tiny_encoder):
    members = ["fast", fine_tuning(tiny_encoder)]
    model = TextClassifier(classifier=("voting", {"members": members})).fit(*english)
    assert model.validation_["rows"] == 20


def test_fine_tuning_learns_and_reports_its_progress(english, tiny_encoder):
    steps = []
    with shiwake.plugin.watch_progress(lambda *step: steps.append(step)):
        model = fine_tuning(tiny_encoder, validate=True, epochs=12).fit(*english)
    assert model.score(*english) > 0.95
    assert model.validation_["accuracy"] > 0.5
    # One fit on all 100 rows in batches of 16, and only one on the 80 that a fold leaves.
    assert [total for name, done, total in steps if (name, done) == ("Fine-tuning", 0)] == [84, 60]


def test_the_saved_network_is_one_that_transformers_runs(english, tiny_encoder, tmp_path):
    from transformers import pipeline

    model = fine_tuning(tiny_encoder).fit(*english)
    model.save(tmp_path / "model.shiwake")
    with zipfile.ZipFile(tmp_path / "model.shiwake") as archive:
        classifier = json.loads(archive.read("manifest.json"))["model"]["pipeline"]["classifier"]
        for name, member in classifier["state"]["files"].items():
            assert name.endswith((".json", ".safetensors"))
            (tmp_path / name).write_bytes(archive.read(member["file"]))
    run = pipeline("text-classification", str(tmp_path), top_k=None, function_to_apply="none")
    answers = [sorted(row, key=lambda each: each["label"]) for row in run(english[0][:5])]
    expected = [[each["score"] for each in row] for row in answers]
    assert_allclose(model.decision_function(english[0][:5]), expected, atol=1e-4)


def test_fine_tuning_takes_several_labels_a_row(english, tiny_encoder):
    texts, labels = english
    lists = [[label] + ["question"] * ("?" in texts[row]) for row, label in enumerate(labels)]
    assert fine_tuning(tiny_encoder, epochs=15).fit(texts, lists).score(texts, lists) > 0.8


def test_fine_tuning_ignores_rows_that_weigh_nothing(english, tiny_encoder):
    texts, labels = english
    weights = [label != "billing" for label in labels]
    model = fine_tuning(tiny_encoder, epochs=4).fit(texts, labels, weights)
    assert set(model.predict(texts)) == set(labels) - {"billing"}


def test_a_long_text_keeps_its_start_and_its_end(english, tiny_encoder):
    model = fine_tuning(tiny_encoder, max_length=16).fit(*english)
    padding = " and" * 100_000
    texts = [f"{a}{padding} {b}{padding} {c}" for a, b, c in ["aaa", "aba", "baa", "aab"]]
    plain, middle, start, end = model.decision_function(texts)
    assert_allclose(middle, plain, atol=1e-6)
    assert not np.allclose(start, plain, atol=1e-6)
    assert not np.allclose(end, plain, atol=1e-6)


def test_the_seed_decides_and_the_programs_own_is_left_alone(english, tiny_encoder):
    import torch

    state = torch.get_rng_state()
    first, again, other = (
        fine_tuning(tiny_encoder).set_params(random_state=seed).fit(*english).predict_proba(["hi"])
        for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("embeddings", {}),
        ("embeddings", {"landmarks": 16}),
        ("embeddings", {"quantize": True}),
        ("transformer", {"epochs": 1}),
    ],
)
def test_they_keep_their_contracts(name, options, tiny_encoder):
    shiwake.testing.check((name, {"model": tiny_encoder, **options}))


@BOTH
def test_a_saved_model_needs_nothing_but_its_file(make, english, folder, reloaded, capfd):
    capfd.readouterr()
    model = make(folder).fit(*english)
    shutil.rmtree(folder)
    texts = [*english[0][:9], "", "\ud800\0", "配達"]
    assert_allclose(reloaded(model).predict_proba(texts), model.predict_proba(texts), atol=1e-5)
    assert model.explain("My parcel is late").spans
    assert capfd.readouterr() == ("", "")


@BOTH
def test_a_repositorys_code_is_never_run(make, english, folder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = ["AutoConfig", "AutoModel", "AutoModelForSequenceClassification"]
    edit(folder / "config.json", model_type="own", auto_map=dict.fromkeys(classes, "own.Own"))
    with pytest.raises(shiwake.SettingsError, match="code of its own"):
        make(folder).fit(*english)
    assert not (tmp_path / "ran").exists()


@BOTH
def test_kernels_that_a_repository_names_are_passed_over(make, english, folder):
    expected = make(folder).fit(*english).predict_proba(["late"])
    edit(folder / "config.json", attn_implementation="no-such-kernel")
    assert_allclose(make(folder).fit(*english).predict_proba(["late"]), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["../outside.json", "own.py", "pytorch_model.bin"])
def test_a_model_file_can_bring_only_plain_data(name, tiny_encoder):
    vectorizer = shiwake.Registry().find("vectorizer", "embeddings").factory(tiny_encoder)
    with pytest.raises(ValueError, match="has no file such as"):
        vectorizer.set_state({"files": {name: b"{}"}})


@BOTH
def test_a_folder_without_a_model_is_named(make, english, tmp_path):
    with pytest.raises(shiwake.SettingsError, match=f"Cannot open '{tmp_path}'"):
        make(tmp_path).fit(*english)


@BOTH
@pytest.mark.parametrize("fault", ["no tokenizer", "cut short", "other sizes"])
def test_a_folder_that_is_not_whole_is_refused(make, fault, english, folder):
    if fault == "no tokenizer":
        for path in folder.glob("tokenizer*"):
            path.unlink()
    elif fault == "cut short":
        os.truncate(folder / "model.safetensors", 100_000)
    else:
        edit(folder / "config.json", intermediate_size=64)
    with pytest.raises(shiwake.SettingsError, match="Cannot open"):
        make(folder).fit(*english)


@BOTH
def test_an_unknown_device_is_named(make, english, tiny_encoder):
    with pytest.raises(shiwake.SettingsError, match="no device 'abacus'"):
        make(tiny_encoder, device="abacus").fit(*english)


def test_naive_bayes_is_refused_before_anything_is_downloaded(english):
    with pytest.raises(shiwake.SettingsError, match="negative features"):
        TextClassifier("semantic", classifier="multinomial-nb").fit(*english)
