"""Label through the page's own API, and write the tables in docs/reference/benchmarks.md."""

import http.client
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import report
from cells import percent, table
from report import progress

import shiwake

ANSWERS, ANSWERS_PER_REFIT, RUNS = 1_000, 20, 10
MANY_ROWS, TIMED_ANSWERS = 100_000, 300
KILLS = 100


class Page:
    """A real `shiwake label`, and a connection to it."""

    def __init__(self, data, seed):
        command = [sys.executable, "-m", "shiwake", "label", data, "--port=0", f"--seed={seed}"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.connection = http.client.HTTPConnection(
            urlsplit(self.process.stdout.readline().strip()).netloc
        )

    def fetch(self, route, **body):
        headers = {"content-type": "application/json"}
        self.connection.request("POST", f"/api/{route}", json.dumps(body), headers)
        response = self.connection.getresponse()
        content = response.read()
        assert response.status == 200, content
        return content

    def ask(self, route, **body):
        return json.loads(self.fetch(route, **body))

    def answer(self, row, truth):
        """Gives the next row. `truth` is by the number of a row."""
        labels = [truth[row["number"]]]
        return self.ask("answer", rows=[row["key"]], labels=labels, asked=row["asked"])["row"]

    def wait_until_not(self, activity):
        while (status := self.ask("status"))[activity]:
            time.sleep(0.02)
        assert not status["failure"], status["failure"]
        return status


@contextmanager
def opened(data, seed=0):
    page = Page(data, seed)
    with page.process:
        try:
            yield page
        finally:
            page.connection.close()
            page.process.kill()


@contextmanager
def without_labels(rows):
    """A file of the texts alone, and the true labels by line."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in rows.texts))
        yield path, dict(enumerate(rows.labels, 1))


def accuracy(corpora):
    header = ["Corpus", "At random", "By the page", "Least", "Its estimate", "Covers the truth"]
    header += ["Routed: estimate", "Routed: truth"]
    rows = []
    for corpus in corpora:
        train, test, runs = corpus.read("train"), corpus.read("test"), []
        for seed in range(RUNS):
            runs.append([_at_random(train, test, seed), *_by_the_page(train, test, seed)])
            progress(f"{corpus.name}, seed {seed}: {np.round(runs[-1], 3).tolist()}")
        by_chance, score, estimate, covers, routed, true_routed = np.array(runs).T
        means = by_chance.mean(), score.mean(), score.min(), estimate.mean()
        shares = routed.mean(), true_routed.mean()
        covered = f"{covers.sum():.0f} of {RUNS}"
        rows.append([corpus.name, *map(percent, means), covered, *map(percent, shares)])
    yield table(header, rows)


def _at_random(train, test, seed):
    order = np.random.default_rng(seed).permutation(len(train.texts))
    texts, labels = ([each[row] for row in order] for each in train)
    model = shiwake.TextClassifier(random_state=seed)
    return model.fit(texts[:ANSWERS], labels[:ANSWERS], unlabelled=texts[ANSWERS:]).score(*test)


def _by_the_page(train, test, seed):
    with without_labels(train) as (path, truth), opened(path, seed) as page:
        for answers in range(ANSWERS):
            if answers % ANSWERS_PER_REFIT == 0:
                page.wait_until_not("learning")
                row = page.ask("next")["row"]
            row = page.answer(row, truth)
        estimate = page.wait_until_not("measuring")["progress"]["curve"][-1]
        (saved := path.with_name("model.shiwake")).write_bytes(page.fetch("model"))
        model = shiwake.load(saved)
    right = np.array(model.predict(test.texts)) == np.array(test.labels)
    surest_first = right[np.argsort(-model.assess(test.texts).confidence)]
    precisions = surest_first.cumsum() / np.arange(1, len(right) + 1)
    routed = (np.flatnonzero(precisions >= 0.95).max(initial=-1) + 1) / len(right)
    low, high = estimate["interval"]
    return (
        right.mean(),
        estimate["accuracy"],
        low <= right.mean() <= high,
        estimate["routed"],
        routed,
    )


def speed(corpora):
    header = ["Corpus", "Rows", "First row (s)", "Groups (s)", "Next row: median (ms)"]
    header += ["Slowest (ms)", "Refit: median (s)", "Slowest (s)"]
    rows = []
    for corpus in corpora:
        train = corpus.read("train").first(MANY_ROWS)
        with without_labels(train) as (path, truth):
            started = time.perf_counter()
            with opened(path) as page:
                row, ready = page.ask("next")["row"], time.perf_counter() - started
                page.ask("groups")
                grouped, keys, refits = time.perf_counter() - started, [], []
                for answers in range(1, TIMED_ANSWERS + 1):
                    started = time.perf_counter()
                    row = page.answer(row, truth)
                    keys.append(1000 * (time.perf_counter() - started))
                    if answers % 10 == 0:
                        page.wait_until_not("learning")
                        refits.append(time.perf_counter() - started)
                    time.sleep(0.1)  # So that keys also come while the model is being measured.
        figures = ready, grouped, np.median(keys), max(keys), np.median(refits), max(refits)
        rows.append([corpus.name, f"{len(train.texts):,}", *(f"{x:.1f}" for x in figures)])
    yield table(header, rows)


def kills(corpora):
    [corpus], moments = corpora, random.Random(0)
    acknowledged = {}
    with without_labels(corpus.read("train")) as (path, truth):
        for _ in range(KILLS):
            with opened(path) as page, suppress(OSError, http.client.HTTPException):
                threading.Timer(moments.uniform(0, 0.3), page.process.kill).start()
                row = page.ask("next")["row"]
                while row:
                    row, number = page.answer(row, truth), row["number"]
                    acknowledged[number] = truth[number]
        data = shiwake.read(f"{path}.answers.jsonl")
    kept = dict(zip(data.row_numbers, data.labels, strict=True))
    lost = sum(kept.get(number) != label for number, label in acknowledged.items())
    yield table(
        ["Kills", "Answers acknowledged", "Lost"],
        [[f"{n:,}" for n in (KILLS, len(acknowledged), lost)]],
    )


SECTIONS = {
    "accuracy": (accuracy, ["banking77", "massive-ja"]),
    "speed": (speed, ["lines", "banking77", "imdb", "livedoor"]),
    "kills": (kills, ["banking77"]),
}

if __name__ == "__main__":
    report.run("labelling-page", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
