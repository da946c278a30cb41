"""A real Dask scheduler with two worker processes gives what one process gives."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner
from distributed import Client

import shiwake
from shiwake import TextClassifier
from shiwake.cli import main
from shiwake.cli.demo import SAMPLE

PLUGIN = '''
import os, signal
from pathlib import Path

class Witness:
    """Notes each process that it runs in. The first worker to find the file `fuse` dies."""

    characters_per_second = 2_000

    def __init__(self, folder):
        self.folder = folder

    def tokenize(self, text):
        Path(self.folder, f"{os.getpid()}.pid").touch()
        if text.startswith("where") and os.environ.get("WORKER"):
            try:
                Path(self.folder, "fuse").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        return text.split()
'''


@contextmanager
def started(folder, workers):
    """A client, whose scheduler is on loopback. Its workers can import the module `witness`."""
    (folder / "witness.py").write_text(PLUGIN)
    file = str(folder / "scheduler.json")
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    commands = [["scheduler", "--port=0"], ["worker", f"--nworkers={workers}", "--nthreads=1"]]
    path = os.pathsep.join([str(folder), os.getenv("PYTHONPATH", "")]).rstrip(os.pathsep)
    environment = os.environ | {"PYTHONPATH": path, "WORKER": "1"}
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *shared, "--scheduler-file", file],
            env=environment,
            cwd=folder,
        )
        for command in commands
    ]
    try:
        with Client(scheduler_file=file, timeout=120, set_as_default=False) as client:
            yield client
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with pytest.MonkeyPatch.context() as patch, started(folder, workers=2) as client:
        patch.syspath_prepend(folder)
        yield client


@pytest.fixture
def address(cluster):
    cluster.wait_for_workers(2, 120)
    return cluster.scheduler.address


@pytest.fixture
def witnessed(cluster, offering, tmp_path):
    """Makes a model on a plugin. `.workers()` are the other processes that the plugin ran in."""
    registry = offering(tokenizers={"witness": import_module("witness").Witness})

    def witnessed(**settings):
        tokenizer = "witness", {"folder": str(tmp_path)}
        return TextClassifier("fast", tokenizer=tokenizer, registry=registry, **settings)

    witnessed.workers = lambda: {int(path.stem) for path in tmp_path.glob("*.pid")} - {os.getpid()}
    return witnessed


def saved(model, path):
    model.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("killing", [False, True])
def test_training_gives_the_same_file(killing, address, witnessed, tickets, tmp_path):
    expected = saved(witnessed(n_jobs=1).fit(*tickets), tmp_path / "alone")
    if killing:
        (tmp_path / "fuse").touch()
    with shiwake.on_cluster(address):
        model = witnessed().fit(*tickets)
    assert saved(model, tmp_path / "together") == expected
    assert len(witnessed.workers()) >= 2
    assert not (tmp_path / "fuse").exists()


@pytest.mark.parametrize("killing", [False, True])
def test_prediction_gives_the_same_answers(killing, address, cluster, witnessed, tickets, tmp_path):
    model = witnessed(n_jobs=1).fit(*tickets)
    expected = model.classify_many(tickets[0])
    if killing:
        (tmp_path / "fuse").touch()
    with shiwake.on_cluster(cluster):
        assert model.classify_many(tickets[0]) == expected
    assert witnessed.workers()
    assert not (tmp_path / "fuse").exists()


def test_a_model_that_has_learned_more_is_sent_again(address, tickets):
    model = TextClassifier("incremental").fit(*tickets)
    with shiwake.on_cluster(address):
        model.predict(["umbrella", "rain"])
        model.partial_fit(["umbrella rain"] * 30, ["weather"] * 30)
        assert model.predict(["umbrella", "rain"]).tolist() == ["weather"] * 2


def test_folds_run_there_with_a_plugin_that_only_this_process_has(address, offering, tickets):
    from sklearn.naive_bayes import MultinomialNB

    class Remote(MultinomialNB):
        def fit(self, features, labels):
            assert os.environ["WORKER"]
            return super().fit(features, labels)

    registry = offering(classifiers={"remote": Remote})
    here = shiwake.compare({"it": {"classifier": MultinomialNB()}}, *tickets, n_jobs=1)
    with shiwake.on_cluster(address):
        there = shiwake.compare({"it": {"classifier": "remote", "registry": registry}}, *tickets)
    assert there.results["it"].evaluation == here.results["it"].evaluation


def test_the_commands_take_a_scheduler(address, cluster, tmp_path, monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def tasks():
        return cluster.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    monkeypatch.chdir(tmp_path)
    for command in (["train", str(SAMPLE), "-o", "model"], ["predict", "model", str(SAMPLE)]):
        alone, before = (run(*command, "--jobs=1"), Path("model").read_bytes()), tasks()
        assert (run(*command, "--scheduler", address), Path("model").read_bytes()) == alone
        assert tasks() > before


def test_a_module_that_the_workers_lack_is_named(address, tickets, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    model = TextClassifier("fast", tokenizer=import_module("only_here").Witness(tmp_path))
    with shiwake.on_cluster(address), pytest.raises(shiwake.ClusterError, match="'only_here'"):
        model.fit(*tickets)


def test_an_address_where_nothing_listens_is_named(monkeypatch):
    monkeypatch.setattr("shiwake._util.cluster.WAIT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(shiwake.ClusterError, match=address), shiwake.on_cluster(address):
            pass


# Kills the scheduler before a task is sent, and waits until the client has a certain status.
LOSING = """
import os, signal, sys, time, shiwake.cli, shiwake._util.cluster as cluster

scheduler, moment = int(sys.argv.pop(1)), sys.argv.pop(1)
cluster.WAIT_SECONDS = 5

def submit(self, *task, submit=cluster.Cluster._submit, **options):
    if self.shared is not None and self.client.status == "running":
        os.kill(scheduler, signal.SIGKILL)
        while self.client.status != moment:
            time.sleep(0.01)
    return submit(self, *task, **options)

cluster.Cluster._submit = submit
shiwake.cli.main()
"""


@pytest.mark.parametrize("moment", ["running", "connecting", "closed"])
def test_losing_the_scheduler_is_one_message(moment, tmp_path_factory, tmp_path):
    with started(tmp_path_factory.mktemp("lost"), workers=1) as client:
        client.wait_for_workers(1, 120)
        pid, address = client.run_on_scheduler(os.getpid), client.scheduler.address
        client.close()
        train = ["train", SAMPLE, "--preset=fast", "-o", "model", "--scheduler", address]
        command = [sys.executable, "-c", LOSING, str(pid), moment, *train]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    _, *errors = result.stderr.splitlines()
    assert errors == ["Error: The connection to the Dask scheduler was lost."]
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])


def test_losing_every_worker_is_an_error(address, cluster, tickets, monkeypatch):
    """This leaves the cluster without workers, so it goes last."""
    monkeypatch.setattr("shiwake._util.cluster.WAIT_SECONDS", 0.3)
    with shiwake.on_cluster(address):
        cluster.retire_workers(list(cluster.nthreads()))
        with pytest.raises(shiwake.ClusterError, match="no workers"):
            TextClassifier("fast").fit(*tickets)
