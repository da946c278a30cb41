"""Time whole commands, each in a new process, and write the tables in benchmarks.md."""

import csv
import json
import random
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from urllib.request import Request, urlopen

import processes
import report
import trials
from cells import at_least, table, timing
from contenders import FastText, Shiwake
from meter import measure
from report import progress
from speed import SHIWAKE, trial

PEER = Path(__file__).with_name("predict_peer.py")
CSV_ROWS = 300_000
SMALL, LARGE = 200, 2_000
TEXTS_A_REQUEST = 100


def csv_to_csv(corpora):
    [corpus] = corpora
    texts, count = corpus.read("test").texts, corpus.most_rows or CSV_ROWS
    with tempfile.TemporaryDirectory() as folder:
        model, theirs, output = (Path(folder, x) for x in ("ours.shiwake", "theirs.bin", "out.csv"))
        trial(trials.save_fitted, Shiwake(), corpus, model)
        trial(trials.save_fitted, FastText("bigram", corpus.language), corpus, theirs)
        source = write_csv(folder, ["id", "text"], enumerate(islice(cycle(texts), count)))
        ours = cost_of([SHIWAKE, "predict", model, source, "-o", output, "--overwrite"])
        script = cost_of([sys.executable, PEER, theirs, source, output])
    row = [f"{count:,}", timing(ours), timing(script), *at_least(script.wall / ours.wall, 1)]
    costs = ["`shiwake predict`: s (CPU s)", "fastText script: s (CPU s)"]
    yield table(["Rows", *costs, "Speed", "Goal"], [row])


def others(corpora):
    [corpus] = corpora
    pairs = list(corpus.read("train").pairs())
    random.Random(0).shuffle(pairs)
    small, large = (costs_on(pairs[:size], pairs[-size:]) for size in (SMALL, LARGE))
    sizes = [f"{min(size, len(pairs)):,} rows: s (CPU s)" for size in (SMALL, LARGE)]
    rows = [[f"`{name}`", timing(small[name]), timing(large[name])] for name in small]
    yield table(["Command", *sizes], rows)


def costs_on(labelled, others):
    texts = [text for text, _ in others]
    with tempfile.TemporaryDirectory() as folder:
        model, best = Path(folder, "model.shiwake"), Path(folder, "best.shiwake")
        data = write_csv(folder, ["text", "label"], labelled)
        new = write_csv(folder, ["text"], zip(texts, strict=True))
        processes.run([SHIWAKE, "train", data, "-o", model])  # It also compiles the kernels.
        hashing = ["--vectorizer", "hashing", "--classifier", "logistic-regression"]
        commands = {
            "train": [data, "-o", best],
            "train --classifier voting": [data, "-o", best],
            f"train {' '.join(hashing)}": [data, "-o", best],
            "explain": [model, new],
            "audit": [data],
            "suggest": [model, new],
            "compare": [data],
            "tune": [data, "-o", best],
        }
        costs = {x: cost_of([SHIWAKE, *x.split(), *rest]) for x, rest in commands.items()}
        costs["serve"], _ = measure(partial(serve, model, texts))
    return costs


def serve(model, texts):
    """Start the server, have it classify the texts, and stop it."""
    command = [SHIWAKE, "serve", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().split()[-1].rstrip("/")
            for start in range(0, len(texts), TEXTS_A_REQUEST):
                body = json.dumps({"texts": texts[start : start + TEXTS_A_REQUEST]}).encode()
                request = Request(f"{address}/predict", body, {"Content-Type": "application/json"})
                with urlopen(request) as response:
                    response.read()
        finally:
            server.terminate()


def write_csv(folder, header, rows):
    path = Path(folder, f"{'-'.join(header)}.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def cost_of(command):
    progress(" ".join(Path(each).name for each in command))
    cost, _ = measure(partial(processes.run, command))
    return cost


SECTIONS = {"csv": (csv_to_csv, ["sst2"]), "others": (others, ["trec"])}

if __name__ == "__main__":
    report.run("commands", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
