import csv
import http.client
import json
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest


class Labelling:
    """A real `shiwake label`, in a process of its own, on loopback."""

    def __init__(self, *arguments, port=0, **options):
        command = [sys.executable, "-m", "shiwake", "label", *map(str, arguments), f"--port={port}"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **options
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.communicate()[1]
        self.port = urlsplit(self.url).port

    def send(self, route, body, headers=()):
        """Gives the status and the bytes."""
        headers = {"content-type": "application/json", **dict(headers)}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("POST", f"/api/{route}", json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()

    def fetch(self, route, **body):
        status, content = self.send(route, body)
        assert status == 200, content
        return content

    def ask(self, route, **body):
        return json.loads(self.fetch(route, **body))

    def settled(self):
        """The status, once the model has caught up with every answer."""
        while (status := self.ask("status"))["measuring"]:
            time.sleep(0.02)
        assert not status["failure"]
        return status

    def answer(self, truth, count=1):
        """Answer the next rows from the labels of their texts. Gives the rows."""
        rows = []
        for _ in range(count):
            rows.append(row := self.ask("next")["row"])
            self.ask("answer", rows=[row["key"]], labels=[truth[row["text"]]], asked=row["asked"])
        return rows

    def label(self, query, *labels):
        keys = self.ask("search", query=query)["rows"]
        return self.ask("answer", rows=keys, labels=labels, asked="list")

    def labels_by_text(self):
        rows = map(json.loads, self.fetch("export", format="jsonl").splitlines())
        return {row["text"]: row["label"] for row in rows if row["label"] is not None}

    def counts(self):
        return {each["name"]: each["rows"] for each in self.ask("status")["labels"]}

    def close(self):
        with self.process:
            self.process.kill()


@pytest.fixture
def label(tmp_path, monkeypatch):
    """Starts `shiwake label` in a working folder."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield lambda *given, **options: stack.enter_context(closing(Labelling(*given, **options)))


@pytest.fixture
def write_csv(tmp_path):
    def write_csv(rows, name="data.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write_csv


@pytest.fixture(scope="session")
def truth(english):
    """The English tickets' labels, by their texts."""
    return dict(zip(*english, strict=True))


@pytest.fixture
def inbox(write_csv, truth):
    """Those tickets with no labels."""
    return write_csv([["id", "text"], *enumerate(truth)])
