"""Load `shiwake serve`, and the same app around scikit-learn, and write benchmarks.md."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NamedTuple

import report
import trials
from cells import at_least, megabytes, table
from contenders import ScikitLearn
from report import progress
from speed import SHIWAKE, trial, without_janome

import shiwake

CONNECTIONS = 32
SECONDS, LONG_SECONDS = 10, 60
SETTLING_SHARE = 0.1
BATCHES = (1, 100)
MOST_TEXTS = 5_000
REPLACEMENTS, MODELS, TEXTS_A_REQUEST = 20, 3, 5
COLUMNS = [
    *("Requests/s", "Median ms", "99th percentile ms", "CPU ms a request"),
    *("Failed", "MB: start → end"),
]
PEER = Path(__file__).with_name("serving_peer.py")

# wrk takes the bodies in turn, and ends by printing its counts. Latencies are in microseconds.
SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body))
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests, failed, summary.duration, latency:percentile(50), latency:percentile(99))
end
"""


class Load(NamedTuple):
    """What a server did under load. Times are in seconds, and memory is in bytes."""

    requests: int
    failed: int
    wall: float
    median: float
    slowest_percent: float
    cpu: float
    memory_before: int
    memory_after: int

    @property
    def rate(self):
        return self.requests / self.wall

    def cells(self):
        return [
            f"{self.rate:,.0f}",
            f"{1e3 * self.median:,.1f}",
            f"{1e3 * self.slowest_percent:,.1f}",
            f"{1e3 * self.cpu / self.requests:.2f}",
            f"{self.failed:,} of {self.requests:,}",
            f"{megabytes(self.memory_before)} → {megabytes(self.memory_after)}",
        ]


def load(corpora):
    rows, ratios = [], []
    for corpus in corpora:
        ours, theirs = without_janome(corpus), ScikitLearn("bigram", corpus.language)
        texts = corpus.read("test").texts[:MOST_TEXTS]
        loads = {}
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model")
            for contender, command in [
                (ours, [SHIWAKE, "serve", model, "--port", "0"]),
                (theirs, [sys.executable, PEER, model]),
            ]:
                trial(trials.save_fitted, contender, corpus, model)
                for size in BATCHES:
                    progress(f"{corpus.name}: {contender.name}, {size} a request")
                    write_client(Path(folder), texts, size)
                    loads[size, contender.name] = under_load(command, folder, SECONDS)
        for size in BATCHES:
            pair = {each.name: loads[size, each.name] for each in (ours, theirs)}
            rows += [[corpus.name, str(size), name, *each.cells()] for name, each in pair.items()]
            ratio = pair[ours.name].rate / pair[theirs.name].rate
            ratios.append([corpus.name, str(size), *at_least(ratio, 2)])
    yield table(["Corpus", "Texts a request", "Model", *COLUMNS], rows)
    yield table(["Corpus", "Texts a request", "Requests/s against scikit-learn", "Goal"], ratios)


def endurance(corpora):
    rows = []
    for corpus, size in zip(corpora, BATCHES, strict=False):
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model")
            trial(trials.save_fitted, without_janome(corpus), corpus, model)
            write_client(Path(folder), corpus.read("test").texts[:MOST_TEXTS], size)
            outcome = under_load([SHIWAKE, "serve", model, "--port", "0"], folder, LONG_SECONDS)
        rows.append([corpus.name, str(size), *outcome.cells()])
    yield table(["Corpus", "Texts a request", *COLUMNS], rows)


def replacing(corpora):
    rows = []
    for corpus in corpora:
        train, texts = corpus.read("train"), corpus.read("test").texts[:TEXTS_A_REQUEST]
        with tempfile.TemporaryDirectory() as folder:
            files, expected = [], {}
            for number in range(MODELS):
                progress(f"{corpus.name}: model {number + 1}")
                kept = [row for row in range(len(train.texts)) if row % 100 != number]
                model = shiwake.TextClassifier()
                model.fit([train.texts[x] for x in kept], [train.labels[x] for x in kept])
                model.save(file := Path(folder, str(number)))
                files.append(file)
                results = shiwake.load(file).classify_many(texts)
                expected[id_of(file)] = [result.scores for result in results]
            answers, waits, memory = replace_under_load(files, texts)
        failed = sum(n for (status, _, _), n in answers.items() if status != 200)
        mixed = sum(
            n
            for (status, model_id, body), n in answers.items()
            if status == 200
            and [each["scores"] for each in json.loads(body)["predictions"]] != expected[model_id]
        )
        counts = (f"{each:,}" for each in (answers.total(), failed, mixed))
        rows.append([corpus.name, *counts, f"{max(waits):.1f}", " → ".join(map(megabytes, memory))])
    header = ["Requests", "Failed", "Not wholly one model's", "Slowest change, s", COLUMNS[-1]]
    yield table(["Corpus", *header], rows)


def id_of(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()[:12]


def replace_under_load(files, texts):
    """How often each answer came, how long each new model took to answer, and the memory."""
    served, done, waits = files[0].with_name("served"), threading.Event(), []

    def client():
        answers = Counter()
        with closing(HTTPConnection(url.removeprefix("http://"), timeout=10)) as connection:
            while not done.is_set():
                try:
                    answers[post(connection, texts)] += 1
                except OSError, HTTPException:
                    answers[None, None, None] += 1
                    connection.close()
        return answers

    shutil.copy(files[0], served)
    command = [SHIWAKE, "serve", served, "--port", "0"]
    with running(command) as (process, url), ThreadPoolExecutor(CONNECTIONS) as threads:
        before, clients = usage(process)[1], [threads.submit(client) for _ in range(CONNECTIONS)]
        try:
            with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
                for turn in range(1, REPLACEMENTS + 1):
                    file = files[turn % len(files)]
                    shutil.copy(file, served.with_name("next")).replace(served)
                    wanted, started = id_of(file), time.perf_counter()
                    while post(connection, texts)[1] != wanted:
                        pass
                    waits.append(time.perf_counter() - started)
        finally:
            done.set()
        answers = sum((each.result() for each in clients), Counter())
        return answers, waits, (before, usage(process)[1])


def write_client(folder, texts, size):
    batches = [texts[first : first + size] for first in range(0, len(texts) - size + 1, size)]
    lines = (json.dumps({"texts": batch}, ensure_ascii=False) + "\n" for batch in batches)
    (folder / "bodies.jsonl").write_text("".join(lines), encoding="utf-8")
    (folder / "client.lua").write_text(SCRIPT, encoding="utf-8")


def under_load(command, folder, seconds):
    with running(command) as (process, url):
        wrk(url, folder, max(1, round(SETTLING_SHARE * seconds)))
        wait_for_queue(url)
        cpu, memory = usage(process)
        requests, failed, *microseconds = wrk(url, folder, seconds)
        cpu_after, memory_after = usage(process)
    times = [each / 1e6 for each in microseconds]
    return Load(requests, failed, *times, cpu_after - cpu, memory, memory_after)


@contextmanager
def running(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip() or sys.exit("The server did not start.")
            yield Path(f"/proc/{server.pid}"), url
        finally:
            server.terminate()


def wrk(url, folder, seconds):
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s", "-s", "client.lua"]
    command = ["wrk", *options, f"{url}/predict", "--", "bodies.jsonl"]
    output = subprocess.check_output(command, cwd=folder, text=True)
    return [round(float(number)) for number in output.splitlines()[-1].split()]


def wait_for_queue(url):
    """wrk leaves requests behind, and one more is answered only after those."""
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        post(connection, ["a"])


def post(connection, texts):
    """The status of the answer, the ID of its model, and its body."""
    body = json.dumps({"texts": texts})
    connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    return response.status, response.headers["Shiwake-Model"], response.read()


def usage(process):
    """The CPU seconds that a process has used, and the bytes that it holds."""
    fields = (process / "stat").read_text().rpartition(")")[2].split()
    resident = re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), 1024 * int(resident)


SECTIONS = {
    "load": (load, ["sst2", "imdb", "chabsa"]),
    "endurance": (endurance, ["sst2", "imdb"]),
    "replacing": (replacing, ["banking77", "massive-ja"]),
}

if __name__ == "__main__":
    arguments = report.command_line(__doc__, SECTIONS).parse_args()
    if arguments.sections != ["replacing"] and not shutil.which("wrk"):
        sys.exit("This needs wrk. On Debian, run apt-get install wrk.")
    report.run("serving", SECTIONS, arguments)
