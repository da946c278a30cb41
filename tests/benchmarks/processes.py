"""Runs commands and functions in fresh processes."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path


def run(command, **variables):
    environment = os.environ | variables
    # An installed package has its bytecode cached.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")


def isolated(function, *arguments):
    """Call a function in a new interpreter: in a multiprocessing pool, joblib uses one core."""
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "call.pickle")
        exchange.write_bytes(pickle.dumps((function, arguments)))
        run([sys.executable, __file__, exchange])
        return pickle.loads(exchange.read_bytes())


def _answer(exchange):
    function, arguments = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(function(*arguments)))


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
