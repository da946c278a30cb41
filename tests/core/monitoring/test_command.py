import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import shiwake
from shiwake.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, model, training, rows):
    monkeypatch.chdir(tmp_path)
    model.save("model.shiwake")
    pd.DataFrame({"text": training[0], "label": training[1]}).to_csv("old.csv", index=False)
    for name, count in ("same", 0), ("new", 40), ("flood", 400):
        pd.DataFrame({"text": rows(1, shop=count)[0]}).to_csv(f"{name}.csv", index_label="id")

    def run(command, status=0):
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_the_exit_status_tells_drift_from_none_and_from_errors(run):
    assert run("drift model.shiwake same.csv").stdout.startswith("No drift was found in 300 rows.")
    shown = run("drift model.shiwake new.csv", 3).stdout
    assert all(part in shown for part in ("new category", "unreliable", "Keywords"))
    assert "missing.csv" in run("drift model.shiwake missing.csv", 1).stderr
    assert "file name" in run("drift model.shiwake new.csv -o -", 2).stderr


def test_json_is_what_python_gives(run, model, rows):
    printed = run("drift model.shiwake new.csv --json -o check.csv", 3).stdout
    assert json.loads(printed) == shiwake.drift(model, rows(1, shop=40)[0])


@pytest.mark.parametrize("sheet", ["check.csv", "check.xlsx"])
def test_the_sheet_teaches_the_new_category(run, sheet):
    run(f"drift model.shiwake new.csv -o {sheet} -n 60", 3)
    table = pd.DataFrame(shiwake.read(sheet, labelled=False).rows)
    ids = table["id"].astype(int)
    assert table["label"].tolist() == [""] * 60
    assert table["chosen_by"].tolist() == ["model"] * 60
    assert (table["source_row"].astype(int) == ids + 2).all()
    assert (ids[pd.to_numeric(table["new_group"]) == 0] >= 300).mean() > 0.8
    table.assign(label=["shop" * (row >= 300) for row in ids]).to_csv("filled.csv", index=False)
    assert "--overwrite" in run(f"drift model.shiwake new.csv -o {sheet}", 1).stderr
    run("train old.csv filled.csv --preset fast -o next.shiwake")
    assert shiwake.load("next.shiwake").classify("parking at the branch").label == "shop"


@pytest.mark.parametrize(
    ("language", "heading"), [("en", "Groups that look new"), ("ja", "新しいカテゴリの候補")]
)
def test_the_page_has_the_groups(run, language, heading):
    command = f"drift model.shiwake new.csv --json --report a.html --report-language {language}"
    group = json.loads(run(command, 3).stdout)["new_groups"][0]
    page = Path("a.html").read_text(encoding="utf-8")
    assert all(part in page for part in (heading, "new.csv", *group["examples"]))


@pytest.mark.parametrize("option", ["", "--min-confidence 0.9"])
def test_predict_warns_when_far_fewer_rows_are_routed(run, rows, option):
    assert "Warning" not in run(f"predict model.shiwake same.csv {option}").stderr
    assert "shiwake drift" in run(f"predict model.shiwake flood.csv {option}").stderr
    pd.DataFrame({"text": rows(1)[0] + [""] * 300}).to_csv("blanks.csv", index_label="id")
    assert "Warning" not in run(f"predict model.shiwake blanks.csv {option}").stderr
