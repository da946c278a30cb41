"""What only a real process shows: locales, pipes, terminals and signals."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

import shiwake
from shiwake.cli import main

SHIWAKE = [sys.executable, "-m", "shiwake"]
PREDICT = [*SHIWAKE, "predict", "model.shiwake"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
FORGOT = "パスワードを忘れました"

# Runs the command line with a tokenizer that reports its process, and then never finishes.
STALLING = """
import os, signal, threading, shiwake, shiwake.cli

# A shell starts background jobs with Ctrl-C ignored, and these tests may be run as one.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

class Stall:
    def tokenize(self, text):
        os.write(1, b"%d\\n" % os.getpid())
        threading.Event().wait()

class Plugin:
    @shiwake.hookimpl
    def shiwake_tokenizers(self):
        return {"stall": Stall}

shiwake.register(Plugin)
shiwake.cli.main()
"""

pytestmark = pytest.mark.usefixtures("folder")


def on_a_terminal(command):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "PYTHONUTF8": "1"}
    screen = b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 65536):
                screen += chunk
    os.close(ours)
    return screen.decode()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "shiwake", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"janome", "nltk", "numba", "rich", "scipy", "sklearn", "xlsxwriter"})


@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp932"}],
)
def test_japanese_goes_in_and_out_as_utf8_whatever_the_locale(locale):
    command = [*PREDICT, "--text", FORGOT.encode()]
    result = subprocess.run(command, env={**os.environ, **locale}, capture_output=True, check=True)
    row = json.loads(result.stdout.decode())
    assert (row["text"], row["predicted"]) == (FORGOT, "account")


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*PREDICT, "--text", "parcel"], **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


@pytest.fixture
def full():
    if not Path("/dev/full").exists():
        pytest.skip("needs a device that is always full")
    with Path("/dev/full").open("wb") as device:
        yield device


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ([*PREDICT, "--text", "parcel"], "Cannot write to standard output:"),
        ([*PREDICT, "--help"], "[Errno 28]"),
        ([*SHIWAKE, "--version"], "[Errno 28]"),
    ],
    ids=["results", "help", "version"],
)
def test_a_full_disk_is_one_message(full, command, message, unbuffered):
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=environment)
    assert result.stderr.decode() == f"Error: {message} No space left on device.\n"
    assert result.returncode == 1


def test_a_full_log_does_not_stop_the_work(full):
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    command = [*PREDICT, "sample.csv", "-o", "out.jsonl"]
    subprocess.run(command, stderr=full, env=environment, check=True)
    assert len(Path("out.jsonl").read_bytes().splitlines()) == 200


def test_closed_streams_do_not_stop_the_work():
    command = [*PREDICT, "sample.csv", "-o", "out.jsonl"]
    subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *command], check=True)
    assert len(Path("out.jsonl").read_bytes().splitlines()) == 200


def test_a_file_on_standard_input_is_not_overwritten():
    with Path("sample.csv").open("rb") as data:
        result = subprocess.run([*PREDICT, "-o", "sample.csv"], stdin=data, **PIPES)
    assert b"being read from standard input" in result.stderr


def test_a_terminal_gets_progress_and_a_table():
    screen = on_a_terminal([*PREDICT, "--text", FORGOT])
    assert "Classifying" in screen
    assert f"{FORGOT}  account" in screen


def test_control_codes_in_csv_never_reach_a_terminal():
    screen = on_a_terminal([*PREDICT, "--format=csv", "--text", "parcel \x1b[31m\x07"])
    assert r"parcel \u001b[31m\u0007,delivery" in screen


def test_predict_does_not_wait_for_a_keyboard():
    assert "Give a FILE to classify, or --text." in on_a_terminal(PREDICT)


@pytest.mark.parametrize(
    ("send", "number", "message"),
    [
        (os.killpg, signal.SIGINT, ["Interrupted."]),
        (os.kill, signal.SIGTERM, []),
        (os.killpg, signal.SIGTERM, []),
        (os.killpg, signal.SIGHUP, []),
    ],
)
def test_a_signal_stops_the_workers_and_leaves_no_file(folder, write_csv, send, number, message):
    rows = [(f"{row} " + "word " * 200, row % 2) for row in range(4000)]
    write_csv("large.csv", [("text", "label"), *rows])
    before = set(folder.iterdir())
    arguments = ["large.csv", "-o", "new.shiwake", "--tokenizer=stall", "--jobs=2"]
    command = [sys.executable, "-c", STALLING, "train", *arguments]
    with subprocess.Popen(command, **PIPES, text=True, start_new_session=True) as process:
        try:
            workers = {int(process.stdout.readline()) for _ in range(2)}
            send(process.pid, number)
            # The pipes close only when every process that holds them has ended.
            _, errors = process.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.pid not in workers
    assert process.returncode == 128 + number
    assert errors.splitlines() == [*shiwake.read("large.csv").notes, *message]
    assert set(folder.iterdir()) == before


# Sends itself a signal as it saves, and another as it deletes its draft.
SIGNALLED = """
import os, pathlib, signal, sys, shiwake.cli

number, inherited = getattr(signal, sys.argv.pop(1)), getattr(signal, sys.argv.pop(1))
signal.signal(number, inherited)

def fsync(descriptor):
    pathlib.Path.unlink = lambda path, **_: signal.raise_signal(number) or os.unlink(path)
    signal.raise_signal(number)

os.fsync = fsync
shiwake.cli.main(["predict", "model.shiwake", "--text=parcel", "-o", "out.jsonl"])
"""


@pytest.mark.parametrize(
    ("name", "inherited", "status", "written"),
    [
        ("SIGHUP", "SIG_DFL", 129, set()),
        ("SIGTERM", "SIG_DFL", 143, set()),
        pytest.param("SIGHUP", "SIG_IGN", 0, {"out.jsonl"}, id="nohup"),
    ],
)
def test_a_signal_that_comes_twice_leaves_no_draft(name, inherited, status, written):
    result = subprocess.run([sys.executable, "-c", SIGNALLED, name, inherited], **PIPES)
    assert result.returncode == status
    assert b"Traceback" not in result.stderr
    assert {path.name for path in Path().iterdir()} == {"model.shiwake", "sample.csv", *written}


def test_a_hang_up_stops_the_server_quietly():
    script = "import signal, shiwake.cli; signal.signal(1, signal.SIG_DFL); shiwake.cli.main()"
    command = [sys.executable, "-c", script, "serve", "model.shiwake", "--port=0"]
    with subprocess.Popen(command, **PIPES, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            with closing(HTTPConnection(urlsplit(url).netloc, timeout=30)) as connection:
                connection.request("GET", "/health")
                assert connection.getresponse().status == 200
            process.send_signal(signal.SIGHUP)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, errors.splitlines()[1:]) == (128 + signal.SIGTERM, [])


def test_a_signal_while_plugins_load_is_not_taken_for_their_fault():
    script = """if True:
        import importlib.metadata, signal, shiwake.cli
        importlib.metadata.EntryPoint.load = lambda _: signal.raise_signal(signal.SIGTERM)
        shiwake.cli.main(["plugins", "list"])
    """
    result = subprocess.run([sys.executable, "-c", script], **PIPES)
    assert (result.returncode, result.stderr) == (143, b"")


def test_a_simulated_windows_leaves_a_text_as_it_is(monkeypatch, capsys):
    text = "$HOME"
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["shiwake", *PREDICT[-2:], "--text", text, "--text", "*"])
    main(standalone_mode=False)
    lines = capsys.readouterr().out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == [text, "*"]


def test_wildcards_in_data_that_no_shell_expanded_match_files(run, write_csv):
    for name in ("a1.csv", "a2.csv", "b?.csv", "b1.csv"):
        write_csv(name, [("text", "label"), (f"parcel {name}", "delivery")])
    for pattern, rows in [("a*.csv", 2), ("b?.csv", 1)]:
        scores = json.loads(run("evaluate", "model.shiwake", pattern, "--json").stdout)
        assert scores["rows"] == rows
    assert "c*.csv" in run("evaluate", "model.shiwake", "c*.csv", status=1).stderr
