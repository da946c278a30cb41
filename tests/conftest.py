"""Shared fixtures, and the rules for which tests run.

Plain `pytest` runs the quick tests, which need only the `test` extra. `pytest -m slow` runs the
rest, and a path runs all that it holds. A test that lacks an extra is skipped, except in CI.
"""

import gzip
import json
import os
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import shiwake
from shiwake.cli.demo import SAMPLE

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Reports follow the locale, and the tests read them in English.
os.environ["LANGUAGE"] = "en"

ROOT = Path(__file__).parent.parent
QUICK = "not slow"
SLOW_FILES = [
    # These install packages, or need Dask or torch.
    "cli/test_plugins.py",
    "test_cluster.py",
    "test_docs.py",
    "test_example_*.py",
    "test_install.py",
    "test_neural*.py",
    "test_outside_plugins.py",
    # These start many processes, or train many models.
    "cli/test_experiments.py",
    "cli/test_large_inputs.py",
    "cli/test_update.py",
    "label/test_*.py",
    "test_checks.py",
    "test_kernels.py",
    "test_many_rows.py",
    "test_nbsvm_shapes.py",
    "test_process.py",
    "test_selectors.py",
    "test_shuffled_labels.py",
    "test_workers.py",
]
SLOW_FIXTURES = {"browser", "corpora", "tiny_encoder"}
SLOW_PARAMETERS = {"embeddings", "semantic", "transformer"}
EXTRAS = {
    "dask": ["distributed"],
    "dev": ["mypy", "ruff"],
    "documents": ["docx", "pdfminer"],
    "parquet": ["pyarrow"],
    "serve": ["fastapi", "prometheus_client", "uvicorn"],
    "transformers": ["sentence_transformers", "torch", "transformers"],
    "wordnet": ["wn"],
}


def pytest_configure(config):
    if not config.option.markexpr and config.args_source != pytest.Config.ArgsSource.ARGS:
        config.option.markexpr = QUICK


def pytest_ignore_collect(collection_path, config):
    """They may import what the quick tests do without."""
    is_slow = any(map(collection_path.match, SLOW_FILES))
    return True if is_slow and config.option.markexpr == QUICK else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.id.split("-") if hasattr(item, "callspec") else []
        if (
            any(map(item.path.match, SLOW_FILES))
            or SLOW_FIXTURES.intersection(item.fixturenames)
            or SLOW_PARAMETERS.intersection(parameters)
        ):
            item.add_marker("slow")


def skip_if_an_extra_is_missing(report, path, error):
    """It is missing if shiwake said to install it, or if a test could not import it."""
    for extra, modules in EXTRAS.items():
        signs = [f'pip install ".[{extra}]"', *(f"No module named {name}" for name in modules)]
        is_missing = any(sign in error.replace("'", "") for sign in signs) and not all(
            map(find_spec, modules)
        )
        if is_missing and os.environ.get("CI") != "true":
            report.outcome, report.longrepr = "skipped", (str(path), 0, f"Needs the {extra} extra.")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    if (report := (yield)).failed:
        skip_if_an_extra_is_missing(report, collector.path, report.longreprtext)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    if (report := (yield)).failed and call.excinfo:
        error, origin = call.excinfo.value, Path(call.excinfo.traceback[-1].path)
        # It is a fault if shiwake imports an extra without saying how to get it.
        in_shiwake = origin.is_relative_to(ROOT / "core") or origin.is_relative_to(ROOT / "plugins")
        if not (in_shiwake and isinstance(error, ModuleNotFoundError)):
            skip_if_an_extra_is_missing(report, item.path, f"{error} {error.__cause__}")
    return report


@pytest.fixture(scope="session")
def corpora():
    """The folder of the public corpora."""
    folder = Path(os.environ.get("SHIWAKE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"No corpora in {folder}. Set SHIWAKE_DATA to their folder.")
    return folder


@pytest.fixture(scope="session")
def corpus(corpora):
    """Gives `(texts, labels)` of one split of a public corpus, or of `rows` rows spread over it."""

    def read(name, split="train", rows=None):
        with gzip.open(corpora / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        if rows:
            records = records[:: max(1, len(records) // rows)][:rows]
        return [r["text"] for r in records], [r.get("label", r.get("labels")) for r in records]

    return read


@pytest.fixture(scope="session")
def without_copies():
    """Gives `(texts, labels)` of which no two are near copies, so that every row is scored."""

    def without_copies(texts, labels):
        while len(kept := sorted(shiwake.suggest("fast", texts, len(texts)))) < len(texts):
            texts, labels = [texts[row] for row in kept], [labels[row] for row in kept]
        return texts, labels

    return without_copies


@pytest.fixture(scope="session")
def tickets():
    """`(texts, labels)` of the bundled sample: four classes, in English and Japanese by turns."""
    data = shiwake.read(SAMPLE)
    return data.texts, data.labels


@pytest.fixture(scope="session")
def english(tickets):
    """The English half of `tickets`."""
    rows = [(text, label) for text, label in zip(*tickets, strict=True) if text.isascii()]
    return [text for text, _ in rows], [label for _, label in rows]


@pytest.fixture(scope="session")
def tiny_encoder():
    """The smallest of the BERT models of Turc et al. (2019), on the Hugging Face Hub: 18 MB."""
    return "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture
def reloaded(tmp_path):
    """Gives a model as it comes back from a file."""

    def reloaded(model, **options):
        model.save(tmp_path / "reloaded.shiwake")
        return shiwake.load(tmp_path / "reloaded.shiwake", **options)

    return reloaded


@pytest.fixture
def offering():
    """Gives a registry that also offers some components: `offering(tokenizers={"name": Class})`."""

    def hook(offer):
        return shiwake.hookimpl(lambda self: offer)

    def offering(**offers):
        hooks = {f"shiwake_{kinds}": hook(offer) for kinds, offer in offers.items()}
        registry = shiwake.Registry()
        registry.register(type("Offering", (), hooks))
        return registry

    return offering


@pytest.fixture
def python(tmp_path):
    """Runs a script in a process of its own, in `tmp_path`, and gives what it printed."""

    def python(script, *arguments, **environment):
        process = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script), *arguments],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
        )
        assert process.returncode == 0, process.stderr
        return process.stdout.strip()

    return python
