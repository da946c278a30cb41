"""What `evaluate` and `info` say of unknown labels and of levels."""

import json

import shiwake


def test_evaluate_names_unknown_labels_and_refuses_if_all_are(run, write_csv):
    rows = [["text", "label"], ["a wrong invoice", "biling"], ["a late parcel", "delivery"]]
    write_csv("some.csv", rows)
    write_csv("none.csv", rows[:2])
    named = "'biling' (1 row; the nearest is 'billing')"
    assert named in " ".join(run("evaluate", "model.shiwake", "some.csv").stdout.split())
    result = run("evaluate", "model.shiwake", "some.csv", "--json")
    assert json.loads(result.stdout)["unknown_labels"][0]["nearest"] == "billing"
    for options in [], ["--report", "report.html"]:
        refusal = run("evaluate", "model.shiwake", "none.csv", *options, status=1)
        assert named in " ".join(refusal.stderr.split())


def test_each_level_is_shown(run, write_csv, tickets):
    texts, labels = tickets
    paths = [shiwake.LabelPath([y, str(x.isascii())]) for x, y in zip(texts, labels, strict=True)]
    shiwake.TextClassifier("fast").fit(texts, paths).save("levels.shiwake")
    write_csv("test.csv", [["text", "label"], ["a wrong invoice", "billing > False"]])
    shown = " ".join(run("evaluate", "levels.shiwake", "test.csv").stdout.split())
    assert "Level 1 100.0%" in shown
    assert "Level 2 0.0%" in shown
    assert "Level 2: " in run("info", "levels.shiwake").stdout
