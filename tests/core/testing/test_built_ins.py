"""Every built-in component passes the checks."""

import json

import pytest

import shiwake
from shiwake.registry import HOOKS
from shiwake.testing import run_checks

CHECKED_WITH_THE_NEURAL_PLUGIN = {"embeddings", "transformer", "semantic"}
BUILT_INS = [
    (kind, name)
    for registry in [shiwake.Registry()]
    for kind in HOOKS
    for name, entry in registry.entries(kind).items()
    if entry.provider == "shiwake" and name not in CHECKED_WITH_THE_NEURAL_PLUGIN
]
QUICK_MEMBERS = [{"preset": "fast", "validate": False, "classifier": "complement-nb"}] * 2
OPTIONS = {
    "fields": {"columns": ["price"]},
    "opinions": {"columns": ["view"], "width": 2},
    "las-vegas": {"tries": 2},
    "voting": {"members": QUICK_MEMBERS},
    "stacking": {"members": QUICK_MEMBERS},
    **{name: {"n_estimators": 5} for name in ("adaboost", "gradient-boosting", "random-forest")},
}
VIEWS = [{"text": "", "view": [row / 9, 1 - row / 9]} for row in range(9)]
DATA = {"opinions": (VIEWS, list("aaabbbccc"))}


@pytest.mark.parametrize(("kind", "name"), BUILT_INS)
def test_it_passes_every_check(kind, name):
    outcomes = run_checks((name, OPTIONS.get(name, {})), kind=kind, data=DATA.get(name))
    others = [each for each in outcomes if each.status != "passed"]
    without_a_file = [("reading", "skipped")] if kind == "reader" else []
    assert [(each.check, each.status) for each in others] == without_a_file, others


def test_a_reader_passes_on_a_file_of_its_format(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(json.dumps({"text": "hello", "label": "a"}))
    assert {each.status for each in run_checks("jsonl", data=path)} == {"passed"}
