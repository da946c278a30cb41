"""Gives shiwake mutated data files and model files. Each must load, or raise ShiwakeError.

    python tests/benchmarks/fuzz.py [--cases 20000] [--seed 0] [--only data|models]

The files that do anything else are kept, and the exit status is then 1.
"""

import argparse
import faulthandler
import json
import multiprocessing
import os
import random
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
from fuzz_mutations import mutate_data, mutate_model
from fuzz_samples import data_files

import shiwake

MODELS = Path(__file__).parent.parent / "fixtures" / "models"
MEMORY = 3 * 2**30
SECONDS = 20
# A model whose column of text was renamed is sound, and rightly refuses the rows.
SOUND = ("loaded", "refused", "loaded, then DataError")


def try_data(random, samples, folder):
    name, content = random.choice(samples)
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(mutate_data(random, content))
    shiwake.read(folder / Path(name).parts[0], labelled=random.random() < 0.5)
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


TARGETS = {"data": (try_data, data_files), "models": (try_model, model_files)}


def work(connection, target, folder):
    """Try each case that the parent names, and answer with what came of it."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    faulthandler.enable()
    warnings.simplefilter("ignore")
    attempt, make_samples = TARGETS[target]
    samples = make_samples()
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
    worker, outcomes, examples = Worker(target, folder), Counter(), defaultdict(list)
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
