"""Each check fails a component that is broken in its way, and passes those that are unusual."""

import inspect
import re

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.tree import DecisionTreeClassifier

import shiwake
from shiwake.testing import check, run_checks
from shiwake.testing.suites import SUITES

BROKEN = [
    ("OneString", "contract", "gave a str, not a list of tokens"),
    ("Unserved", "contract", "offer the language from the hook shiwake_languages"),
    ("Boolean", "contract", "not a shiwake.Verdict"),
    ("Overrun", "contract", "columns must be from 0 to below its width"),
    ("NearMiss", "spelling", r"'use_labels'. Did you mean 'uses_labels'\? Its takes cannot be"),
    ("BareSuffix", "contract", "in lower case with one leading dot"),
    ("no_tokenizer", "contract", "a tokenizer for 'und'"),
    ("FirstWord", "odd text", r"an empty text.*IndexError.*\(specimens.py, line \d+\)"),
    ("Utf8", "odd text", "a lone surrogate"),
    ("NeedsWords", "odd training text", "Training rows can be empty"),
    ("Dropout", "determinism", "asked again.*Keep nothing from one call to the next"),
    ("Unseeded", "determinism", "made anew.*random_state"),
    ("BatchScaled", "batch against single", "comes alone.*Take statistics in fit"),
    ("Scratch", "threads", "local variables"),
    ("Locked", "pickling", "lock.*__getstate__"),
    ("Hashed", "another process", "zlib.crc32"),
    ("Forgetful", "save and load", "column 0 is .* get_state must give all"),
    ("Backwards", "spans", "is not in .*shiwake.Token"),
    ("ByteSpans", "spans", "not within .*count characters"),
    ("Hasty", "tokenize_batch", "the very tokens that tokenize does"),
    ("Accumulating", "fit_texts", "learned from other texts before"),
    ("NoEdits", "find_edits", "do not give its normalized text"),
    ("Negative", "signed", "Declare signed = True"),
    ("Peeking", "uses_labels", "Remove uses_labels = False"),
    ("Restarting", "incremental", "must equal one fit"),
    ("Sorting", "incremental", "moved the columns"),
    ("Growing", "incremental", "It grew from"),
    ("Relearning", "incremental", "must accept new labels"),
    ("OneNote", "explaining", "notes is a list of sentences"),
    ("Misspelt", "contract", "one of: matrix, dense, blocks, rows"),
    ("Contrary", "predict", "does not give the label that scores highest"),
    ("WrongSign", "two labels", "positive for the second label"),
    ("Boastful", "multi-label", "leaves out multilabel = True"),
    ("SparseOnly", "dense features", "features is a NumPy array"),
    ("Counting", "negative features", "needs_nonnegative = True"),
    ("Crooked", "linear_weights", "must be the label's score"),
    ("NoScores", "fit_folds", "give the scores of each row"),
    ("Ascii", "odd files", "UnicodeDecodeError.*raise source.error"),
    ("Percent", "recognize", "from 0 to 1"),
    ("Silent", "reading", "no rows"),
]
ALSO_FAILED = {"Contrary": {"two labels"}}
SOUND = [
    *("Split", "Lengths", "Means", "Lines", "Vocabulary", "NoTokens", "Japanese", "DropsAll"),
    *("Both", "NoFeatures", "Guarded", "Rounding", "Seeded", "Unsorted", "FirstLabel", "plain"),
]


@pytest.fixture
def outcomes(specimens):
    """Gives those of a specimen, as an object. A reader is given this file to read."""

    def outcomes(name):
        specimen = getattr(specimens, name)
        if name == "Seeded":
            return list(run_checks(specimen(random_state=0)))
        data = specimens.__file__ if hasattr(specimen, "read") else None
        return list(run_checks(specimen() if inspect.isclass(specimen) else specimen, data=data))

    return outcomes


@pytest.mark.parametrize(("name", "failed", "advice"), BROKEN, ids=[each[0] for each in BROKEN])
def test_a_fault_fails_its_own_check(outcomes, name, failed, advice):
    failures = {each.check: each.message for each in outcomes(name) if each.status == "failed"}
    assert failures.keys() == {failed, *ALSO_FAILED.get(name, ())}, failures
    assert re.search(advice, failures[failed]), failures[failed]


def test_every_check_has_a_broken_component():
    names = {each.name for suite in SUITES.values() for each in [suite.first, *suite.others]}
    assert names == {failed for _, failed, _ in BROKEN}


@pytest.mark.parametrize("name", SOUND)
def test_an_unusual_component_passes(outcomes, name):
    assert [each for each in outcomes(name) if each.status != "passed"] == []


@pytest.mark.parametrize(
    "estimator", [DecisionTreeClassifier(random_state=0), TfidfVectorizer()], ids=type
)
def test_a_foreign_estimator_passes(estimator):
    check(estimator)


def test_check_names_every_failure_and_keeps_the_cause(specimens, offering):
    registry = offering(tokenizers={"first": specimens.FirstWord})
    with pytest.raises(AssertionError, match=r"'first' does not.*\n- odd text: ") as caught:
        check("first", registry=registry)
    assert isinstance(caught.value.__cause__, IndexError)
    assert "stand-in" not in registry.entries("tokenizer")


def test_the_seed_is_supplied_to_a_component_given_by_name(specimens, offering):
    check("seeded", registry=offering(vectorizers={"seeded": specimens.Seeded}))


def test_an_object_is_left_unfitted(specimens):
    check(vectorizer := specimens.Lengths())
    assert not vars(vectorizer)


@pytest.mark.parametrize(
    ("component", "options", "message"),
    [
        ("tfidff", {}, "Nothing called 'tfidff' is installed. Did you mean 'tfidf'"),
        ("html", {}, "'normalizer' and 'reader'"),
        ("tfidf", {"kind": "tokenizer"}, "no tokenizer called 'tfidf'"),
        ("tfidf", {"kind": "vectoriser"}, "Did you mean 'vectorizer'"),
        (("tfidf", {"min_dff": 1}), {}, "no option 'min_dff'"),
        ("fields", {}, "missing .* 'columns'"),
        (("fast", {"a": 1}), {}, "takes no options"),
        (object(), {}, "the methods of no kind"),
        ("tfidf", {"data": (["a", "b"], [1, 1])}, "two or more"),
        ("tfidf", {"data": "missing.csv"}, "missing.csv"),
        ("csv", {"data": (["a"], [1])}, "path of a file"),
    ],
)
def test_a_mistake_in_the_call_is_no_failure_of_the_component(component, options, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        check(component, **options)


def test_it_is_imported_only_on_request_and_needs_no_test_runner(python):
    script = """
        import sys, shiwake, shiwake.cli
        assert "shiwake.testing" not in sys.modules
        import shiwake.testing
        assert not {"pytest", "scipy"} & sys.modules.keys()
    """
    python(script)


def test_a_plain_function_is_checked_as_a_plugin_would_offer_it():
    check(str.split, kind="tokenizer")
