"""Worker processes never stop the work, and never outlive it."""

import subprocess
import sys
import textwrap
import time
from pathlib import Path

SLOW_TOKENIZER = """
        import os, signal, joblib, shiwake

        class Slow:
            characters_per_second = 4

            def tokenize(self, text):
                return [text, str(os.getpid())]

        texts = ["wine", "tea"] * 10
        model = shiwake.TextClassifier("classic", tokenizer=Slow(), normalizers=[], n_jobs=2)
"""


def test_a_child_that_is_forked_after_workers_were_used_does_not_hang(python):
    script = """
        model.fit(texts, [0, 1] * 10)
        if not os.fork():
            signal.alarm(60)
            print(model.predict(texts).sum(), flush=True)
            os._exit(0)
        os.wait()
    """
    assert python(SLOW_TOKENIZER + script) == "10"


def test_the_callers_choice_of_backend_does_no_harm(python):
    script = """
        with joblib.parallel_config(backend="multiprocessing"):
            print(model.fit(texts, [0, 1] * 10).predict(texts).sum())
    """
    assert python(SLOW_TOKENIZER + script) == "10"


def test_workers_end_when_their_parent_is_killed():
    script = """
        import multiprocessing
        model.fit(texts, [0, 1] * 10)
        print(*(each.pid for each in multiprocessing.active_children()), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    command = [sys.executable, "-c", textwrap.dedent(SLOW_TOKENIZER + script)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        workers = [Path(f"/proc/{int(pid)}/exe") for pid in parent.stdout.readline().split()]
    assert len(workers) == 2
    deadline = time.monotonic() + 60
    while any(map(Path.exists, workers)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(Path.exists, workers))


def test_workers_ignore_ctrl_c_from_their_start_and_their_parent_does_not(python):
    script = """
        import os, signal, shiwake

        class Reporter:
            characters_per_second = 4

            def tokenize(self, text):
                in_worker = os.getpid() != parent
                assert (signal.getsignal(signal.SIGINT) == signal.SIG_IGN) == in_worker
                return ["worker" if in_worker else "parent"]

        parent = os.getpid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = shiwake.TextClassifier("classic", tokenizer=Reporter(), normalizers=[], n_jobs=2)
        model.fit(["wine", "tea"] * 10, [0, 1] * 10)
        print(model.familiarity(["wine"]), model.familiarity(["wine"] * 20).min())
        assert signal.getsignal(signal.SIGINT) == signal.default_int_handler
    """
    assert python(script) == "[0.] 1.0"
