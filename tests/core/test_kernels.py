"""Kernels run as plain Python on small inputs, and heavy libraries load only when needed."""

import json

import pytest

from shiwake import TextClassifier

TEXTS = ["Late parcel, late!", "ﾊﾟｽﾜｰﾄﾞを忘れた", "\ud83dé\0😀", ""]

# Or a busy machine would use up the time that kernels are allowed before they compile.
PATIENTLY = "shiwake._util.kernels.PATIENCE_SECONDS = float('inf')"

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
