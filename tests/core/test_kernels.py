"""Kernels run as plain Python on small inputs, and heavy libraries load only when needed."""

import json
import textwrap

import pytest

from shiwake import TextClassifier

TEXTS = ["Late parcel, late!", "ﾊﾟｽﾜｰﾄﾞを忘れた", "\ud83dé\0😀", ""]

# Or a busy machine would use up the time that kernels are allowed before they compile.
PATIENTLY = "import shiwake._util.kernels; shiwake._util.kernels.PATIENCE_SECONDS = float('inf')"

INTERPRETED = f"""
    import json, sys, shiwake

    {PATIENTLY}
    model = shiwake.load("model.shiwake")
    texts = json.loads(sys.argv[1])
    answers = [model.decision_function(texts).tolist(), model.predict_proba(texts).tolist()]
    print(json.dumps([answers, "numba" in sys.modules]))
"""


@pytest.mark.parametrize(
    "vectorizer", [None, ["count", ("hashing", {"ngram_range": (1, 3), "edges": True})]], ids=str
)
def test_interpreted_kernels_give_the_bits_of_compiled_ones(tickets, vectorizer, python, tmp_path):
    model = TextClassifier("fast", vectorizer=vectorizer).fit(*tickets)
    model.save(tmp_path / "model.shiwake")
    many = TEXTS + tickets[0] * 10
    compiled = [model.decision_function(many), model.predict_proba(many)]
    interpreted, used_numba = json.loads(python(INTERPRETED, json.dumps(TEXTS)))
    assert not used_numba
    assert interpreted == [answers[: len(TEXTS)].tolist() for answers in compiled]


@pytest.mark.parametrize(
    "work",
    [
        "shiwake.TextClassifier()",
        "shiwake.cli.main(['plugins', 'list'], standalone_mode=False)",
        f"{PATIENTLY}; shiwake.load('model.shiwake').classify('my parcel is late')",
    ],
)
def test_no_heavy_library_is_loaded(work, english, python, tmp_path):
    TextClassifier().fit(*english).save(tmp_path / "model.shiwake")
    printed = python(f"import sys, shiwake, shiwake.cli; {work}; print(*sys.modules)")
    modules = set(printed.splitlines()[-1].split())
    assert "shiwake" in modules
    assert not modules & {"janome", "nltk", "numba", "sklearn", "torch"}


@pytest.mark.parametrize(("seconds", "compiles"), [("0", True), ("float('inf')", False)])
def test_the_patience_decides_when_a_kernel_compiles(python, seconds, compiles):
    script = f"""
        import sys, numpy, shiwake
        from shiwake.plugin import Float64s

        @shiwake.kernel()
        def total(values: Float64s) -> float:
            return values.sum()

        shiwake._util.kernels.PATIENCE_SECONDS = {seconds}
        print(total(numpy.ones(3)), "numba" in sys.modules)
    """
    assert python(script).split() == ["3.0", str(compiles)]


SUMMING = """
    import numpy, shiwake
    from shiwake.plugin import Float64s
    from helping import doubled

    @shiwake.kernel(helpers=[doubled], exact=False)
    def total(values: Float64s) -> float:
        return doubled(values.sum())
"""


@pytest.fixture
def total(python, tmp_path):
    """Runs a kernel of another package in a new process, with its cache in `cache`."""
    (tmp_path / "summing.py").write_text(textwrap.dedent(SUMMING))
    (tmp_path / "helping.py").write_text("def doubled(x):\n    return 2 * x\n")

    def total(prelude="", **environment):
        script = f"""
            import numpy, summing
            {prelude}
            print(summing.total(numpy.ones(3)), len(summing.total.compiled.stats.cache_hits))
        """
        return python(script, NUMBA_CACHE_DIR=str(tmp_path / "cache"), **environment).split()

    return total


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_repaired(total, tmp_path, suffix):
    total()
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(b"")
    assert [total(), total()] == [["6.0", "0"], ["6.0", "1"]]


def test_a_full_disk_and_a_disabled_jit_stop_nothing(total):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))"
    assert total(full, PYTHONDONTWRITEBYTECODE="1") == total(NUMBA_DISABLE_JIT="1") == ["6.0", "0"]


def test_a_change_to_a_helper_in_another_file_is_noticed(total, tmp_path):
    total()
    (tmp_path / "helping.py").write_text("def doubled(x):\n    return x + x + 1\n")
    assert total() == ["7.0", "0"]


def test_nothing_is_loaded_or_compiled_after_warming_up(tickets, python, tmp_path):
    TextClassifier().fit(*tickets).save(tmp_path / "model.shiwake")
    script = """
        import gc, sys, shiwake
        from shiwake.cli.demo import SAMPLE

        def state():
            kernels = (x for x in gc.get_objects() if type(x).__name__ == "Kernel")
            return len(sys.modules), sum(bool(each.compiled) for each in kernels)

        texts = shiwake.read(SAMPLE).texts
        model = shiwake.load("model.shiwake", n_jobs=1).warm_up()
        before = state()
        for text in [*texts, "Call +81 3 1234 5678", "ÉTÉ 😀", ""]:
            model.classify(text)
        print(model.n_jobs, before[1] > 0, state() == before)
    """
    assert python(script) == "1 True True"
