import json
import mailbox
import re
from contextlib import closing
from importlib.metadata import version

import pytest

import shiwake
from shiwake import registry
from shiwake.cli.demo import NEW_MESSAGES


def has_row(report, *cells):
    return re.search(f"^{' +'.join(map(re.escape, cells))}( |$)", report, re.MULTILINE)


def test_demo_sorts_both_languages_and_saves_a_sample_to_train_on(run):
    report = run("demo", "--save-sample", "copy.xlsx").stdout
    labels = ["billing", "delivery", "account", "faults"] * 2
    for message, label in zip(NEW_MESSAGES, labels, strict=True):
        assert has_row(report, message, label)
    copy, sample = shiwake.read("copy.xlsx"), shiwake.read("sample.csv")
    assert (copy.texts, copy.labels) == (sample.texts, sample.labels)
    assert set(NEW_MESSAGES).isdisjoint(sample.texts)


def test_demo_saves_the_sample_as_an_inbox_but_not_over_one(run):
    assert "shiwake label inbox.mbox" in run("demo", "--save-sample", "inbox.mbox").stdout
    with closing(mailbox.mbox("inbox.mbox")) as inbox:
        bodies = [message.get_payload(decode=True).decode().strip() for message in inbox]
    assert bodies == shiwake.read("sample.csv").texts
    assert "--overwrite" in run("demo", "--save-sample", "inbox.mbox", status=1).stderr


def test_evaluate_as_json_is_what_python_gives(run):
    data = shiwake.read("sample.csv")
    scores = shiwake.evaluate(shiwake.load("model.shiwake"), data.texts, data.labels)
    assert json.loads(run("evaluate", "model.shiwake", "sample.csv", "--json").stdout) == scores


def test_evaluate_shows_scores_and_mistakes(run, write_csv):
    rows = [("My parcel is late", "delivery")] * 3 + [("The parcel is lost", "[b]荷物")]
    report = run("evaluate", "model.shiwake", write_csv("t.csv", [("text", "label"), *rows])).stdout
    assert has_row(report, "Accuracy", "75.0%")
    assert has_row(report, "delivery", "0.750", "1.000", "0.857", "3")
    assert has_row(report, "[b]荷物", "delivery", "1")
    assert report.index("[b]荷物") < report.index("delivery")
    assert "--min-confidence" in report


@pytest.mark.parametrize("command", ["evaluate many.shiwake many.csv", "info many.shiwake"])
def test_150_labels_are_shown_briefly_unless_all_are_asked_for(run, write_csv, command):
    rows = [(f"topic{n} {word}", f"L{n}") for n in range(150) for word in ("one", "two")]
    write_csv("many.csv", [("text", "label"), *rows])
    run("train", "many.csv", "-o", "many.shiwake", "--preset=fast", "--classifier=multinomial-nb")
    assert "... and 130 more, which --all shows." in run(*command.split()).stdout
    in_full = run(*command.split(), "--all").stdout
    assert all(has_row(in_full, label) for _, label in rows)


def test_info_shows_the_whole_description(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    description = shiwake.load("model.shiwake").describe()
    versions = {"saved_with": {"shiwake": version("shiwake")}}
    assert json.loads(run("info", "model.shiwake", "--json").stdout) == description | versions
    report = run("info", "model.shiwake").stdout
    assert has_row(report, "Preset", "fast")
    assert has_row(report, "billing", "50")
    parts = [*description["normalizers"], *description["vectorizers"], description["classifier"]]
    words = [word for entry in description["strongest"] for word in entry["words"]]
    for expected in [*(part["name"] for part in parts), *description["notes"], *words]:
        assert expected in report


class Shout:
    """Makes [everything] louder."""

    def normalize_token(self, token):
        return token.upper()


class Loud:
    @shiwake.hookimpl
    def shiwake_normalizers(self):
        return {"shout": Shout}


class Misspelt:
    @shiwake.hookimpl
    def shiwake_normalisers(self):
        return {}


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_default", None)
    monkeypatch.setenv("COLUMNS", "300")


def test_plugins_are_listed_with_their_problems(run, own_registry):
    shiwake.register(Loud)
    with pytest.warns(shiwake.ShiwakeWarning):
        shiwake.register(Misspelt)
    report = run("plugins", "list").stdout
    assert has_row(report, "janome", "tokenizer", "shiwake")
    assert has_row(report, "shout", "normalizer", f"{__name__}.Loud", Shout.__doc__)
    assert "unknown hook, shiwake_normalisers" in report.partition("Problems")[2]


def test_a_plugin_trains_and_info_names_its_provider(run, own_registry):
    shiwake.register(Loud)
    run("train", "sample.csv", "-o", "loud.shiwake", "--preset=fast", "--normalizer=shout")
    assert f"shout from {__name__}.Loud" in run("info", "loud.shiwake").stdout
