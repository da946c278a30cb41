"""Measure the commands on files sorted by label, and write the tables in benchmarks.md."""

import json
import os
import subprocess
import sys
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import report
from cells import megabytes, percent, table, verdict

LARGE_FILE = 2_000_000_000
MOST_MEMORY = 500_000_000
LEAST_ACCURACY = {"imdb": 90, "livedoor": 95}


def shiwake(*arguments, output):
    """Run a command, and give its CPU seconds and its peak memory."""
    with output.open("wb") as file:
        process = subprocess.Popen([sys.executable, "-m", "shiwake", *arguments], stdout=file)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"shiwake {arguments[0]} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def write_sorted(rows, path, copies=1):
    """Each copy of a text gets a word of its own, so that the vocabulary goes on growing."""
    with path.open("w", encoding="utf-8") as file:
        for label, group in groupby(sorted(rows.pairs(), key=itemgetter(1)), itemgetter(1)):
            texts = [text for text, _ in group]
            for copy in range(copies):
                for number, text in enumerate(texts):
                    row = {"text": f"{text} r{copy}x{number}" if copy else text, "label": label}
                    print(json.dumps(row, ensure_ascii=False), file=file)


def accuracy(corpora):
    rows = []
    for corpus in corpora:
        with TemporaryDirectory() as folder:
            data, model, said = (Path(folder, name) for name in ("data.jsonl", "model", "said"))
            write_sorted(corpus.read("train"), data)
            shiwake("train", data, "--preset=streaming", "-o", model, output=said)
            shiwake("evaluate", model, corpus.path("test"), "--json", output=said)
            score, least = json.loads(said.read_bytes())["accuracy"], LEAST_ACCURACY[corpus.name]
            goal = verdict(f"≥ {least}", 100 * score >= least)
            rows.append([corpus.name, percent(score), goal, megabytes(model.stat().st_size)])
    yield table(["Corpus", "Accuracy", "Goal", "Model MB"], rows)


def memory(corpora):
    [corpus], rows = corpora, []
    train = corpus.read("train")
    with TemporaryDirectory() as folder:
        data, model = Path(folder, "data.jsonl"), Path(folder, "model")
        write_sorted(train, data)
        write_sorted(train, data, 1 + LARGE_FILE // data.stat().st_size)
        commands = [["train", data, "--preset=streaming", "-o", model], ["predict", model, data]]
        for command in commands:
            cpu, peak = shiwake(*command, output=Path(os.devnull))
            goal = verdict(f"< {megabytes(MOST_MEMORY)}", peak < MOST_MEMORY)
            cost = f"{cpu:.0f}", megabytes(peak), goal
            rows.append([f"`{command[0]}`", megabytes(data.stat().st_size), *cost])
    yield table(["Command", "File MB", "CPU seconds", "Peak MB", "Goal"], rows)


SECTIONS = {"accuracy": (accuracy, list(LEAST_ACCURACY)), "memory": (memory, ["imdb"])}

if __name__ == "__main__":
    report.run("streaming", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
