"""Gives shiwake mutated data, answers and models. Each must load, or raise ShiwakeError.

    python tests/benchmarks/fuzz.py [--cases 20000] [--seed 0] [--only data|answers|models|drift]

The files that do anything else are kept, and the exit status is then 1.
"""

import argparse
import faulthandler
import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from fuzz_mutations import mutate_data, mutate_lines, mutate_model
from fuzz_samples import FIXTURES, answer_files, data_files

import shiwake
from shiwake.cli.demo import SAMPLE

MODELS = FIXTURES / "models"
DRIFT_MODEL = "drift.shiwake"
MEMORY = 3 * 2**30
SECONDS = 20
# A model whose column of text was renamed is sound, and rightly refuses the rows.
SOUND = ("loaded", "refused", "loaded, then DataError")


def read_sample(folder, name, content, reader=None, *, labelled):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return shiwake.read(folder / Path(name).parts[0], reader=reader, labelled=labelled)


def checked_data_files():
    """Each must be sound, and between them they must use every reader."""
    samples, unused = data_files(), set(shiwake.Registry().entries("reader"))
    for sample in samples:
        with tempfile.TemporaryDirectory() as folder:
            data = read_sample(Path(folder), *sample, labelled=False)
        unused -= set(re.findall(r"\(([\w-]+)", data.notes[0]))
    if unused:
        sys.exit(f"Add a sample to fuzz_samples.py for: {', '.join(sorted(unused))}")
    return samples


def try_data(random, samples, folder):
    name, content, *reader = random.choice(samples)
    read_sample(folder, name, mutate_data(random, content), *reader, labelled=random.random() < 0.5)
    return "loaded"


def try_answers(random, samples, folder):
    name, content, data = random.choice(samples)
    if random.random() < 0.9:
        shutil.copy(data, folder)
    labelled = random.choice([True, False, "optional"])
    read_sample(folder, name, mutate_lines(random, content), labelled=labelled)
    return "loaded"


def try_model(random, samples, folder):
    name, content, rows = random.choice(samples)
    (folder / name).write_bytes(mutate_model(random, content))
    model = shiwake.load(folder / name)
    try:
        assessment = model.assess(rows)
        model.predict(rows)
        model.describe()
        model.explain(rows[0])
    except shiwake.ShiwakeError as error:
        return f"loaded, then {type(error).__name__}"
    if not (np.isfinite(assessment.probabilities).all() and (assessment.confidence >= 0).all()):
        return "loaded, but its probabilities are not numbers"
    return "loaded"


def model_files():
    return [
        (path.name, path.read_bytes(), json.loads(path.with_suffix(".json").read_bytes())["rows"])
        for path in sorted(MODELS.glob("*.shiwake"))
    ]


def try_drift(random, samples, folder):
    content, rows = samples
    (folder / DRIFT_MODEL).write_bytes(mutate_model(random, content))
    found = shiwake.drift(shiwake.load(folder / DRIFT_MODEL), rows)
    json.dumps(found, allow_nan=False)
    str(found), found._repr_html_()
    return "loaded"


def drift_sample():
    """The model with a summary of its training rows, and rows among which some are new."""
    questions = ["Is there a shop in", "When does your shop open in", "Which shop can I visit near"]
    towns = "Osaka Leeds Lyon Porto Turin Graz Oslo Cork Bern Kobe Nara Bath".split()  # noqa: SIM905
    rows = shiwake.read(SAMPLE).texts[:100] + [f"{x} {town}?" for x in questions for town in towns]
    # This also compiles the kernels, which takes longer than a case may.
    if not shiwake.drift(shiwake.load(MODELS / DRIFT_MODEL), rows)["new_groups"]:
        sys.exit("The rows for drift have no new group.")
    return (MODELS / DRIFT_MODEL).read_bytes(), rows


TARGETS = {
    "data": (try_data, checked_data_files),
    "answers": (try_answers, answer_files),
    "models": (try_model, model_files),
    "drift": (try_drift, drift_sample),
}


def work(connection, attempt, samples, folder):
    """Try each case that the parent names, and answer with what came of it."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    faulthandler.enable()
    warnings.simplefilter("ignore")
    while case := connection.recv():
        try:
            outcome = attempt(random.Random(case), samples, folder)
        except shiwake.ShiwakeError as error:
            outcome = "out of memory" if isinstance(error.__cause__, MemoryError) else "refused"
        except BaseException as error:  # A panic in Rust is not an Exception.
            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        connection.send(outcome)


class Worker:
    """A process for the cases, which is replaced when it crashes or hangs."""

    def __init__(self, *arguments):
        self.arguments = arguments
        self.start()

    def start(self):
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=work, args=(theirs, *self.arguments))
        self.process.start()

    def stop(self):
        self.process.kill()
        self.process.join()

    def run(self, case):
        self.connection.send(case)
        try:
            if self.connection.poll(SECONDS):
                return self.connection.recv()
            outcome = "hang"
        except EOFError, ConnectionError:
            outcome = "crash"
        self.stop()
        self.start()
        return outcome


def fuzz(target, cases, seed, kept):
    """Gives the number of cases that went wrong."""
    folder, started = kept / "case", time.perf_counter()
    attempt, make_samples = TARGETS[target]
    worker = Worker(attempt, make_samples(), folder)
    outcomes, examples = Counter(), defaultdict(list)
    try:
        for number in range(cases):
            folder.mkdir()
            outcome = worker.run(case := f"{target}-{seed}-{number}")
            outcomes[outcome] += 1
            if outcome in SOUND:
                shutil.rmtree(folder)
            else:
                examples[outcome].append(str(folder.rename(kept / case)))
    finally:
        worker.stop()
    print(f"{target}: {cases:,} cases in {time.perf_counter() - started:.0f} s")
    for outcome, count in outcomes.most_common():
        print(f"{count:8,} {outcome}", *examples[outcome][:3])
    return sum(map(len, examples.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=TARGETS)
    options = parser.parse_args()
    kept = Path(tempfile.mkdtemp(prefix="shiwake-fuzz-"))
    # With bounds checks, a kernel that reads outside an array raises rather than gives garbage.
    os.environ.update(
        NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(kept / "kernels"), OPENBLAS_NUM_THREADS="1"
    )
    targets = [options.only] if options.only else TARGETS
    if sum(fuzz(target, options.cases, options.seed, kept) for target in targets):
        sys.exit(1)
    shutil.rmtree(kept)


if __name__ == "__main__":
    main()
