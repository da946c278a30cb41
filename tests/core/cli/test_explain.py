import json
import os
import pty
import subprocess
import sys

import shiwake

TEXT = "I was charged twice, but my parcel came"


def test_it_lists_the_words_for_and_against(run):
    shown = run("explain", "model.shiwake", "--text", TEXT).stdout.splitlines()
    assert shown[0] == TEXT
    assert shown[1].startswith("  billing rather than ")
    assert "charged +" in shown[2]
    assert "parcel -" in shown[3]


def test_json_has_what_python_gives(run):
    line = run("explain", "model.shiwake", "--text", TEXT, "--label", "account", "--json").stdout
    expected = shiwake.load("model.shiwake").explain(TEXT, "account")
    assert json.loads(line)["label"] == "account"
    assert json.loads(line)["spans"] == [span._asdict() for span in expected.spans]


def test_every_row_of_a_file_is_explained(run, write_csv):
    write_csv("new.csv", [["text"], ["荷物が届きません"], ["ᚠᚢᚦ"]])
    first, second = run("explain", "model.shiwake", "new.csv").stdout.split("\n\n")
    assert first.startswith("荷物が届きません\n")
    assert "No label" in second


def test_a_terminal_gets_our_colours_and_not_the_texts(folder):
    screen, terminal = pty.openpty()
    command = ["-m", "shiwake", "explain", "model.shiwake", "--text", f"{TEXT} \x1b[2J"]
    environment = os.environ | {"LC_ALL": "C.UTF-8", "NO_COLOR": ""}
    subprocess.run([sys.executable, *command], stdout=terminal, env=environment, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "\x1b[94m" in shown
    assert "\x1b[91m" in shown
    assert "\x1b[2J" not in shown
