"""Networks run as their libraries mean them to, shown on untrained ones that the tests build."""

import pickle
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shiwake
from shiwake import TextClassifier

WORDS = ["my", "parcel", "is", "late", "charged", "twice", "query", "passage", "user"]
TEXTS = ["my parcel is late", "late parcel", "charged twice", "my query is charged twice"]
LABELS = ["delivery", "delivery", "billing", "billing"]


def save_bert(folder, kind="BertModel", change=lambda model: model, template=None):
    import torch
    import transformers

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    with torch.no_grad():
        change(getattr(transformers, kind)(config)).save_pretrained(folder)
    tokenizer = transformers.BertTokenizer({token: index for index, token in enumerate(tokens)})
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    return str(folder)


def library(folder, **options):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder), device="cpu", **options)


@pytest.fixture
def prompted(tmp_path):
    """A model with a default prompt, which its pooling leaves out."""
    prompts = {"passage": "passage "}
    model = library(save_bert(tmp_path / "bert"), prompts=prompts, default_prompt_name="passage")
    model.set_pooling_include_prompt(False)
    model.save(str(tmp_path / "prompted"), create_model_card=False)
    return tmp_path / "prompted"


@pytest.fixture
def integers():
    import torch

    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        pytest.skip("This CPU keeps to floats.")


def embeddings(folder, **options):
    factory = shiwake.Registry().find("vectorizer", "embeddings").factory
    return factory(folder, device="cpu", **options)


def fitted(folder, **options):
    return embeddings(folder, **options).fit(SimpleNamespace(texts=TEXTS), LABELS)


def vectors(vectorizer, texts=TEXTS):
    return vectorizer.transform(SimpleNamespace(texts=texts))


def restored(state, **options):
    """As a loaded model has it, with no cache."""
    vectorizer = embeddings("gone", **options)
    vectorizer.set_state(state)
    return vectorizer


@pytest.mark.parametrize(("quantize", "tolerance"), [(False, 1e-6), (True, 0.01)])
def test_a_prompt_replaces_the_default_one_and_is_not_pooled(prompted, quantize, tolerance):
    for prompt in ["", "query ", "user "]:
        expected = library(prompted).encode(TEXTS, prompt=prompt or None, normalize_embeddings=True)
        vectorizer = fitted(prompted, prompt=prompt, quantize=quantize)
        assert_allclose(vectors(vectorizer), expected, atol=tolerance)
        again = restored(vectorizer.get_state(), prompt=prompt, quantize=quantize)
        assert_allclose(vectors(again), expected, atol=tolerance)


def test_a_model_that_was_trained_with_its_prompt_in_the_text_keeps_its_answers(prompted):
    released = {"files": fitted(prompted).get_state()["files"], "landmarks": None}
    texts = [f"query {text}" for text in TEXTS]
    expected = library(prompted).encode(texts, normalize_embeddings=True)
    loaded = restored(released, prompt="query ")
    assert_allclose(vectors(loaded), expected, atol=1e-6)
    assert_allclose(vectors(restored(loaded.get_state(), prompt="query ")), expected, atol=1e-6)


def test_a_chat_template_is_saved(tmp_path):
    template = "{% for each in messages %}user {{ each['content'] }} query{% endfor %}"
    folder = save_bert(tmp_path / "chat", template=template)
    expected = library(folder).encode(TEXTS, normalize_embeddings=True)
    plain = library(save_bert(tmp_path / "plain")).encode(TEXTS, normalize_embeddings=True)
    assert not np.allclose(expected, plain, atol=1e-3)
    state = fitted(folder).get_state()
    shutil.rmtree(folder)
    assert_allclose(vectors(restored(state)), expected, atol=1e-6)


def test_a_template_in_a_model_file_cannot_run_code(tmp_path):
    state = fitted(save_bert(tmp_path, template="{{ messages[0]['content'] }}")).get_state()
    code = f"cycler.__init__.__globals__.os.mkdir({str(tmp_path / 'ran')!r})"
    state["files"]["chat_template.jinja"] = f"{{{{ {code} }}}}".encode()
    with pytest.raises(Exception, match="unsafe"):
        vectors(restored(state))
    assert not (tmp_path / "ran").exists()


def test_a_bfloat16_model_runs_in_32_bits_unless_it_was_saved_in_16(tmp_path):
    folder = save_bert(tmp_path / "bert", change=lambda model: model.bfloat16())
    exact = library(folder).float().encode(TEXTS, normalize_embeddings=True)
    vectorizer = fitted(folder)
    assert_allclose(vectors(vectorizer), exact, atol=1e-6)
    assert_allclose(vectors(restored(vectorizer.get_state())), exact, atol=1e-6)

    library(folder).save(str(tmp_path / "saved"), create_model_card=False)
    state = vectorizer.get_state()
    files = {name: (tmp_path / "saved" / name).read_bytes() for name in state["files"]}
    rough = library(folder).encode(TEXTS, normalize_embeddings=True)
    assert not np.allclose(rough, exact, atol=1e-4)
    assert_allclose(vectors(restored({"files": files, "landmarks": None})), rough, atol=1e-6)


def test_what_a_checkpoint_was_fine_tuned_for_does_not_matter(tmp_path):
    def scores(bias):
        def prefer(model):
            model.classifier.bias[0] = bias
            model.classifier.weight *= bias
            model.config.id2label = {0: "bad", 1: "good"}
            return model

        folder = save_bert(tmp_path / str(bias), "BertForSequenceClassification", prefer)
        classifier = shiwake.Registry().find("classifier", "transformer").factory(folder, epochs=1)
        classifier.fit(TEXTS, np.array(LABELS))
        assert b"good" not in classifier.get_state()["files"]["config.json"]
        return classifier.decision_function(TEXTS)

    assert_allclose(scores(5), scores(-5), atol=1e-5)


@pytest.mark.usefixtures("integers")
def test_quantized_vectors_are_close_and_do_not_depend_on_the_batch(english, tiny_encoder):
    import torch

    texts, threads = [*english[0], "", "late " * 2000], torch.get_num_threads()
    vectorizer = fitted(tiny_encoder, quantize=True)
    together = vectors(vectorizer, texts)
    assert torch.get_num_threads() == threads
    exact = library(tiny_encoder).encode(texts, normalize_embeddings=True)
    errors = np.linalg.norm(together - exact, axis=1)
    assert 1e-4 < errors.min() < errors.max() < 0.05
    loaded = restored(vectorizer.get_state(), quantize=True)
    assert_allclose([vectors(loaded, [text])[0] for text in texts], together, atol=1e-6)
    assert_allclose(vectors(pickle.loads(pickle.dumps(loaded)), texts), together, atol=1e-6)


@pytest.mark.usefixtures("integers")
def test_a_cpu_without_the_instructions_keeps_to_floats(tmp_path, monkeypatch):
    state = fitted(save_bert(tmp_path / "one"), quantize=True).get_state()
    assert state["quantized"]
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "DEFAULT")
    exact = library(tmp_path / "one").encode(TEXTS, normalize_embeddings=True)
    assert_allclose(vectors(restored(state, quantize=True)), exact, atol=1e-6)
    assert_allclose(vectors(fitted(save_bert(tmp_path / "two"), quantize=True)), exact, atol=1e-6)


def test_a_model_that_quantization_would_harm_keeps_to_floats(tmp_path):
    def with_an_outlier(model):
        """A huge input, which the next layer ignores, leaves no bits for the others."""
        layer = model.encoder.layer[0]
        layer.intermediate.dense.bias[0] = 1e4
        layer.output.dense.weight[:, 0] = 0
        return model

    folder = save_bert(tmp_path, change=with_an_outlier)
    exact = library(folder).encode(TEXTS, normalize_embeddings=True)
    vectorizer = fitted(folder, quantize=True)
    assert_allclose(vectors(vectorizer), exact, atol=1e-6)
    assert_allclose(vectors(restored(vectorizer.get_state(), quantize=True)), exact, atol=1e-6)


def test_static_embeddings_have_nothing_to_quantize(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    tokenizer = library(save_bert(tmp_path / "bert")).tokenizer
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=8)], device="cpu")
    model.save(str(tmp_path / "static"), create_model_card=False)
    expected = model.encode(TEXTS, normalize_embeddings=True)
    assert_allclose(vectors(fitted(tmp_path / "static", quantize=True)), expected, atol=1e-6)


def test_quantize_must_be_true_or_false():
    with pytest.raises(shiwake.SettingsError, match="quantize must be true or false"):
        TextClassifier(vectorizer=("embeddings", {"quantize": "no"})).fit(TEXTS, LABELS)
