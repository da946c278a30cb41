import http.client
import json
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import shiwake

HOSTILE = '<script>document.title = "run"</script><img src=x onerror=alert(1)>'


class Answer(NamedTuple):
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body.decode(), parse_constant=pytest.fail)


class Server:
    """A real server, in a process of its own, on loopback."""

    def __init__(self, model, *arguments, port, **options):
        self.model = model
        self.process = subprocess.Popen(
            [sys.executable, *arguments, "--port", str(port)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.communicate()[1]

    def connect(self):
        return closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30))

    def send(self, path, body=None, **headers):
        """POST a dict as JSON and any other body as it is, or GET if there is none."""
        body = json.dumps(body) if isinstance(body, dict) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        with self.connect() as connection:
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, {"content-type": "application/json"} | headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def predict(self, texts, **options):
        return self.send("/predict", {"texts": texts, **options}).json["predictions"]

    def explain(self, texts, **options):
        return self.send("/explain", {"texts": texts, **options}).json["explanations"]

    def metric(self, name, **labels):
        from prometheus_client.parser import text_string_to_metric_families

        families = text_string_to_metric_families(self.send("/metrics").body.decode())
        samples = (sample for family in families for sample in family.samples)
        found = (x for x in samples if x.name == f"shiwake_{name}" and x.labels == labels)
        return sum(sample.value for sample in found)

    def wait_for(self, value, name, **labels):
        """Until a metric has this value."""
        deadline = time.monotonic() + 60
        while (actual := self.metric(name, **labels)) != value:
            assert time.monotonic() < deadline, f"{name} is {actual}"
            time.sleep(0.02)

    def replace(self, model):
        """Save another model over its file, and wait until that is served."""
        before = self.metric("reloads_total", outcome="served")
        model.save(self.folder / "model.shiwake")
        self.wait_for(before + 1, "reloads_total", outcome="served")
        self.model = model

    def close(self):
        with self.process:
            self.process.kill()


@pytest.fixture(scope="package")
def serve(tmp_path_factory):
    """Starts `shiwake serve`. A `script` runs in its process first, in the folder of the model."""

    def serve(model, *options, script="", port=0):
        folder = tmp_path_factory.mktemp("server")
        model.save(folder / "model.shiwake")
        program = f"{script}\nfrom shiwake.cli import main\nmain()"
        server = Server(
            model, "-c", program, "serve", "model.shiwake", *options, port=port, cwd=folder
        )
        server.folder = folder
        return servers.enter_context(closing(server))

    with ExitStack() as servers:
        yield serve


@pytest.fixture(scope="package")
def server(serve, tickets):
    """The default model of the sample, with markup for the label "account"."""
    texts, labels = tickets
    labels = [HOSTILE if label == "account" else label for label in labels]
    return serve(shiwake.TextClassifier().fit(texts, labels), "--allow-host", "Desk.example")


@pytest.fixture(scope="package")
def fields_server(serve):
    """A multi-label model with fields, whose labels are numbers."""
    rows, labels = [], []
    for row in range(80):
        late, large = row % 2, row // 2 % 2
        text = f"order {row} is {'late' if late else 'fine'}"
        rows.append({"text": text, "amount": 1000 * large + row, "tags": ["a", "b"][: row % 3]})
        labels.append([2.0] * late + [10.0] * large)
    model = shiwake.TextClassifier("fast", fields={"amount": "number", "tags": "tags"})
    return serve(model.fit(rows, labels))


@pytest.fixture
def visit(browser):
    """Opens a server's page. It must ask nothing of any other, and its scripts must not fail."""
    errors, requests = [], []

    def visit(server, **options):
        page = contexts.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda entry: "Policy" in entry.text and errors.append(entry.text))
        page.on("request", lambda request: requests.append((server.url, request.url)))
        page.goto(server.url)
        expect(page.locator("textarea").first).to_be_focused()
        return page

    with ExitStack() as contexts:
        yield visit
    assert not errors
    assert all(url.startswith(home) for home, url in requests)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE
