"""A server follows its model's file, and counts what it does."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import shiwake

TEXTS = ["My parcel is late", "I was charged twice", "ψ"]


def model_number(number, english):
    """Each has labels of its own, and scores of its own."""
    texts, labels = english[0][number:], [f"{label} {number}" for label in english[1][number:]]
    return shiwake.TextClassifier("fast", validate=False).fit(texts, labels)


def id_of(server):
    return hashlib.sha256((server.folder / "model.shiwake").read_bytes()).hexdigest()[:12]


def test_twenty_replacements_under_32_connections_fail_and_mix_nothing(serve, english):
    models = [model_number(number, english) for number in range(21)]
    server, done = serve(models[0]), threading.Event()
    by_id = {id_of(server): models[0]}

    def client():
        answers = set()
        with server.connect() as connection:
            while not done.wait(0.05):
                body = json.dumps({"texts": TEXTS})
                connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                answers.add((response.status, response.headers["Shiwake-Model"], response.read()))
        return answers

    with ThreadPoolExecutor(32) as threads:
        clients = [threads.submit(client) for _ in range(32)]
        try:
            for model in models[1:]:
                server.replace(model)
                by_id[id_of(server)] = model
                assert server.send("/health").headers["Shiwake-Model"] == id_of(server)
        finally:
            done.set()
    answers = set().union(*(each.result() for each in clients))
    assert len(answers) >= 20
    for status, model_id, body in answers:
        assert status == 200
        scores = [each["scores"] for each in json.loads(body)["predictions"]]
        assert scores == [pytest.approx(x.scores) for x in by_id[model_id].classify_many(TEXTS)]


def test_an_unsound_file_leaves_the_old_model_in_service(serve, english):
    failing = """
import shiwake
warm_up = shiwake.TextClassifier.warm_up
shiwake.TextClassifier.warm_up = lambda m: 1 / 0 if "billing 2" in m.classes_ else warm_up(m)
"""
    server = serve(model_number(0, english), script=failing)
    file, before, first_id = server.folder / "model.shiwake", server.predict(TEXTS), id_of(server)
    damages = [
        lambda: file.write_bytes(file.read_bytes()[:-99]),
        file.unlink,
        lambda: model_number(2, english).save(file),
    ]
    for times, damage in enumerate(damages, 1):
        damage()
        server.wait_for(times, "reloads_total", outcome="refused")
        assert server.predict(TEXTS) == before
        assert server.metric("model_info", id=first_id) == 1
    server.replace(model_number(1, english))
    assert server.predict(TEXTS)[0]["label"] == "delivery 1"
    server.process.terminate()
    _, cut, missing, failed, served = server.process.communicate()[1].splitlines()
    assert cut.startswith("Warning: The model in service stays")
    assert "cut short" in cut
    assert "Cannot read" in missing
    assert "ZeroDivisionError" in failed
    assert served == f"Serving the new model.shiwake ({id_of(server)})."


def test_a_file_that_changes_while_it_loads_does_not_hold_up_the_server(serve, english):
    touching = """
import os, shiwake.server.deployment as module
load = module.load
module.load = lambda *a, **k: os.utime("model.shiwake") or load(*a, **k)
"""
    server = serve(model_number(0, english), script=touching)
    assert server.send("/health").headers["Shiwake-Model"] == id_of(server)


def test_info_and_the_schema_follow_the_model(serve, english):
    server = serve(model_number(0, english))
    assert b'"plan"' not in server.send("/openapi.json").body
    rows = [{"text": text, "plan": "pro"} for text in english[0]]
    server.replace(shiwake.TextClassifier("fast", fields=["plan"]).fit(rows, english[1]))
    assert b'"plan"' in server.send("/openapi.json").body
    assert server.send("/info").json["field_descriptions"]["plan"]["values"] == ["pro"]


def test_metrics_count_requests_labels_and_abstentions_and_hold_no_text(serve, english):
    server = serve(model_number(0, english))
    server.predict([*TEXTS, "zebrafish parcel late"])
    server.predict(TEXTS[:1], min_confidence=1)
    server.send("/predict?zebrafish", {"zebrafish": 1})
    server.send("/predict", b"zebrafish" * 200_000)
    server.send("/zebrafish")
    server.send("/info", host="zebrafish.example")
    for value, name, labels in [
        (2, "requests_total", {"route": "/predict", "status": "200"}),
        (1, "requests_total", {"route": "/predict", "status": "422"}),
        (1, "requests_total", {"route": "/predict", "status": "413"}),
        (1, "requests_total", {"route": "other", "status": "404"}),
        (1, "requests_total", {"route": "/info", "status": "403"}),
        (4, "request_duration_seconds_count", {"route": "/predict"}),
        (5, "texts_total", {}),
        (2, "labels_total", {"label": "delivery 0"}),
        (1, "labels_total", {"label": "billing 0"}),
        (1, "abstentions_total", {"cause": "unknown_text"}),
        (1, "abstentions_total", {"cause": "below_threshold"}),
    ]:
        server.wait_for(value, name, **labels)
    answer = server.send("/metrics")
    assert answer.headers["Content-Type"].startswith("text/plain; version=")
    assert b"zebrafish" not in answer.body
