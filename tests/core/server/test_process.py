import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import shiwake
from shiwake.cli import main
from shiwake.server import Limits, create_app

SECRET = "zebrafish"

# In the server, one text fails with an error that quotes it, and another waits for a file.
TROUBLE = f"""
import pathlib, time, shiwake

def trouble(method):
    def troubled(model, texts, option=None):
        if texts == [{SECRET!r}]:
            raise KeyError(texts)
        if "slow" in texts:
            with open("started", "a") as file:
                file.write("+")
            while not pathlib.Path("go").exists():
                time.sleep(0.01)
        return method(model, texts, option)
    return troubled

for name in ("classify_many", "explain"):
    setattr(shiwake.TextClassifier, name, trouble(getattr(shiwake.TextClassifier, name)))
"""


@pytest.fixture(scope="module")
def model(english):
    return shiwake.TextClassifier("fast").fit(*english)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_slow_request_stalls_no_other_and_outlasts_a_signal(serve, model, stop):
    server = serve(model, script=TROUBLE)
    assert server.url.startswith("http://127.0.0.1:")
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(server.predict, ["slow"])
        while not ((server.folder / "started").exists() or slow.done()):
            time.sleep(0.01)
        assert server.send("/health").status == 200
        assert server.predict(["parcel"])[0]["label"] == "delivery"
        server.process.send_signal(stop)
        time.sleep(0.3)
        assert not slow.done()
        (server.folder / "go").touch()
        assert len(slow.result()) == 1
    _, errors = server.process.communicate()
    assert server.process.returncode == 128 + stop
    assert errors.splitlines()[1:] == ["Interrupted."] * (stop == signal.SIGINT)


@pytest.fixture
def strict(serve, english):
    """The server of a model that is not linear, with small limits."""
    model = shiwake.TextClassifier(classifier="knn", language="en", validate=False).fit(*english)
    options = ["--max-bytes=200", "--max-texts=2", "--max-explained=50", "--min-confidence=1"]
    return serve(model, *options, script=TROUBLE)


def test_nothing_is_explained_to_a_client_that_has_left(strict):
    for _ in range(4):
        with strict.connect() as connection:
            body, headers = '{"texts": ["slow"]}', {"Content-Type": "application/json"}
            connection.request("POST", "/explain", body, headers)
            while not (strict.folder / "started").exists():
                time.sleep(0.01)
    strict.wait_for(4, "requests_total", route="/explain", status="499")
    (strict.folder / "go").touch()
    assert not strict.explain(["late"])[0]["exact"]
    assert (strict.folder / "started").read_text() == "+"


@pytest.mark.parametrize("padding", [0, 900_000])
def test_nothing_is_predicted_for_a_client_that_has_left(serve, model, padding):
    server, body = serve(model, script=TROUBLE), '{"texts": ["slow", "late"]}' + " " * padding
    started = server.folder / "started"
    started.touch()
    for sent in range(1, 11):
        with server.connect() as connection:
            connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
            while len(started.read_text()) < min(sent, 2):
                time.sleep(0.01)
    server.wait_for(10, "requests_total", route="/predict", status="499")
    (server.folder / "go").touch()
    assert server.predict(["parcel"])[0]["label"] == "delivery"
    assert started.read_text() == "++"  # One for each thread.
    assert server.metric("texts_total") == 1  # Those two were stopped before their end.


def test_options_hold_and_no_text_is_logged(strict):
    [prediction] = strict.predict([f"parcel {SECRET}"])
    assert (prediction["label"], prediction["confidence"] > 0) == (None, True)
    for path, body, status in [
        (f"/{SECRET}?text={SECRET}", None, 404),
        (f"/predict?text={SECRET}", None, 405),
        ("/predict", SECRET, 400),
        ("/predict", {"texts": [SECRET * 30]}, 413),
        ("/predict", {"texts": [SECRET] * 3}, 422),
        ("/explain", {"texts": [SECRET]}, 422),
        ("/predict", {"texts": [SECRET]}, 500),
    ]:
        assert strict.send(path, body).status == status
    for broken in (
        SECRET,
        f"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{SECRET}",
    ):
        with strict.connect() as connection:
            connection.send(f"{broken}\r\n\r\n".encode())
    assert strict.send("/health").status == 200
    strict.process.terminate()
    output, errors = strict.process.communicate()
    assert SECRET not in output + errors
    assert errors.count("A request failed") == 1
    assert "KeyError" in errors
    assert "in troubled" in errors


def test_a_port_in_use_gives_one_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["serve", str(tmp_path / "model"), "--port", port])
    [message] = result.output.splitlines()
    assert result.exit_code == 1
    assert f"port {port} of 127.0.0.1: it is in use" in message


def test_fastapi_is_needed_only_to_make_an_app(python):
    script = """
        import sys
        sys.modules["fastapi"] = sys.modules["uvicorn"] = None
        import shiwake.cli, shiwake.server
        try:
            shiwake.server.create_app(shiwake.TextClassifier())
        except shiwake.MissingDependencyError as error:
            print(error)
    """
    assert python(script).endswith('pip install ".[serve]"')


def test_nothing_is_left_to_load_or_compile_after_the_start(python, server):
    script = """
        import gc, sys, shiwake.server
        from shiwake.cli.demo import SAMPLE
        from shiwake._util.kernels import Kernel

        def loaded():
            kernels = [each for each in gc.get_objects() if type(each) is Kernel]
            return {each for each in kernels if each.compiled}, set(sys.modules)

        model, texts = shiwake.load(sys.argv[1]), shiwake.read(SAMPLE).texts
        shiwake.server.create_app(model)
        before = loaded()
        model.classify_many(texts * 5), model.explain(texts[0]), model.explain(texts[1])
        print(len(before[0]) > 0, [new - old for old, new in zip(before, loaded())])
    """
    assert python(script, server.folder / "model.shiwake") == "True [set(), set()]"


def test_an_app_needs_a_fitted_model_and_sound_limits():
    with pytest.raises(shiwake.NotFittedError):
        create_app(shiwake.TextClassifier())
    with pytest.raises(shiwake.SettingsError, match="max_bytes"):
        Limits(max_bytes=0)
