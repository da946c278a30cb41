import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

TEXTS = ["My parcel is late", "荷物が届かない", "", "天気\ud83d晴れ parcel\0", "😀 charged twice"]
ROWS = [{"text": "it is late", "amount": 1050, "tags": ["a"]}, {"amount": "3"}, {}]


def assert_same(predictions, results):
    for prediction, result in zip(predictions, results, strict=True):
        assert (prediction["label"], prediction["labels"]) == (result.label, result.labels)
        assert prediction["confidence"] == pytest.approx(result.confidence)
        assert list(prediction["scores"]) == list(map(str, result.scores))
        assert list(prediction["scores"].values()) == pytest.approx(list(result.scores.values()))


def test_predictions_are_those_of_the_model(server):
    predictions = server.predict(TEXTS)
    assert_same(predictions, map(server.model.classify, TEXTS))
    assert [each["label"] for each in predictions[:3]] == ["delivery", "delivery", None]
    assert server.predict([]) == []


@given(st.lists(st.text(st.characters(codec="utf-8")), max_size=3))
def test_any_text_is_classified(server, texts):
    assert_same(server.predict(texts), server.model.classify_many(texts))


def test_requests_at_once_get_their_own_answers(server, tickets):
    with ThreadPoolExecutor(32) as threads:
        answers = threads.map(lambda text: server.predict([text])[0], tickets[0])
        assert_same(answers, server.model.classify_many(tickets[0]))


def test_explanations_are_those_of_the_model(server):
    for label in (None, "billing"):
        for text, answer in zip(TEXTS, server.explain(TEXTS, label=label), strict=True):
            ours = server.model.explain(text, label)
            assert (answer["text"], answer["label"]) == (text, ours.label)
            spans = [tuple(span.values()) for span in answer["spans"]]
            assert spans == [pytest.approx(tuple(span)) for span in ours.spans]


def test_fields_and_several_labels_that_are_numbers(fields_server):
    predictions = fields_server.predict(ROWS)
    assert_same(predictions, fields_server.model.classify_many(ROWS))
    assert sorted(predictions[0]["labels"]) == [2.0, 10.0]
    assert_same(fields_server.predict(ROWS[1:]), fields_server.model.classify_many(ROWS)[1:])
    for label in (10, 10.0, "10.0"):
        [answer] = fields_server.explain(ROWS[:1], label=label)
        assert (answer["label"], answer["fields"][0]["name"]) == (10.0, "amount")
        assert answer["fields"][0]["weight"] > 0


def test_the_promises_for_single_labels_are_served(serve, tickets):
    promises = {"precision": {"delivery": 0.7}, "recall": {"billing": 0.7}}
    model = shiwake.TextClassifier("fast", **promises).fit(*tickets)
    texts = sorted({word for text in tickets[0][:20] for word in text.split()})
    labels = [each["label"] for each in serve(model).predict(texts)]
    assert labels == [result.label for result in model.classify_many(texts)]
    assert labels != model.classes_[model.predict_proba(texts).argmax(axis=1)].tolist()


def test_a_request_overrules_the_threshold_of_the_model(serve, tickets):
    model = shiwake.TextClassifier("fast", precision=0.85).fit(*tickets)
    server, text = serve(model), "the посылка"
    [prediction] = server.predict([text])
    assert 0 < prediction["confidence"] < model.promise_["min_confidence"]
    assert prediction["label"] is None
    abstention = {"cause": "below_threshold", "threshold": model.promise_["min_confidence"]}
    assert prediction["abstention"] == abstention | {"set_by": "model"}
    [asked] = server.predict([text], min_confidence=1)
    assert asked["abstention"] == abstention | {"threshold": 1, "set_by": "request"}
    assert server.predict([text], min_confidence=0)[0]["label"] == model.predict([text])[0]
    assert server.predict(tickets[0][:1])[0]["label"] == tickets[1][0]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"texts": ["a",]}', 400, "line 1 column 1"),
        ('{"texts": ["猫"]}'.encode("cp932"), 400, "not UTF-8, at byte 12"),
        (b'{"texts": ["\xed\xa0\xbd"]}', 400, "not UTF-8"),
        (b'{"texts": [], "min_confidence": NaN}', 400, "NaN"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b"1" * 100_000, 400, "too many digits"),
        (b'["a"]', 422, "must be an object"),
        ({}, 422, 'no "texts"'),
        ({"texts": "a" * 100_000}, 422, "texts should be a valid list"),
        ({"texts": ["a", 1]}, 422, "texts[1] should be a valid string"),
        ({"texts": [None]}, 422, "texts[0] should be a valid string"),
        ({"texts": [], "k" * 100_000: 1}, 422, "no key 'kkk"),
        ({"texts": [], "\ud83d": 1}, 422, "key"),
        ({"texts": [], "min_confidence": 2}, 422, "min_confidence should be less than"),
        ({"texts": [], "min_confidence": True}, 422, "min_confidence should be a valid number"),
        (b'{"texts": [], "min_confidence": 1e999}', 422, "min_confidence"),
        ({"texts": [""] * 1001}, 422, "1,001 texts; the limit is 1,000"),
        (b" " * 1_000_001, 413, "limit of 1,000,000 bytes"),
        (b" " * 20_000_000, 413, "limit of 1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_the_cause(server, body, status, cause):
    answer = server.send("/predict", body)
    assert answer.status == status
    assert cause in answer.json["detail"]
    assert len(answer.body) < 300


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"texts": [""] * 11}, "11 texts; the limit is 10"),
        ({"texts": ["a" * 6000] * 2}, "12,000 characters to explain; the limit is 10,000"),
        ({"texts": ["a"], "label": "biling"}, "Did you mean 'billing'?"),
        ({"texts": ["a"], "label": "\ud83d" * 100_000}, "no label"),
        ({"texts": ["a"], "label": []}, "label must be"),
    ],
)
def test_what_explain_refuses(server, body, cause):
    answer = server.send("/explain", body)
    assert (answer.status, cause in answer.json["detail"]) == (422, True)
    assert len(answer.body) < 1000


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("late", "texts[0] must be an object"),
        ({"amuont": 1}, "unknown key 'amuont'. Use 'text', 'amount' and 'tags'"),
        ({"text": 1}, "texts[0]['text'] should be a valid string"),
        ({"tags": [["a"]]}, "texts[0]['tags'] must be one plain value"),
        ({"amount": "x" * 4000}, "is not a number"),
        ({"amount": 10**400}, "is not a number"),
    ],
)
@pytest.mark.parametrize("path", ["/predict", "/explain"])
def test_a_bad_row_is_told_the_cause(fields_server, path, row, cause):
    answer = fields_server.send(path, {"texts": [row]})
    assert answer.status == 422
    assert cause in answer.json["detail"]
    assert len(answer.body) < 300


def test_a_body_may_fill_the_limit_or_start_with_a_bom(server):
    body = '\ufeff{"texts": ["parcel"]}'.encode().ljust(1_000_000)
    assert server.send("/predict", body).status == 200
    assert server.send("/predict", iter([body[:9], body[9:]])).status == 200


@pytest.mark.parametrize(
    ("header", "start"),
    [
        (("Content-Length", "1000000000000"), b""),
        (("Transfer-Encoding", "chunked"), (b"186a0\r\n" + b" " * 100_000 + b"\r\n") * 11),
    ],
    ids=["declared", "chunked"],
)
def test_too_large_a_body_is_refused_before_its_end(server, header, start):
    with server.connect() as connection:
        connection.putrequest("POST", "/predict")
        connection.putheader(*header)
        connection.endheaders(start)
        with connection.getresponse() as response:
            assert response.status == 413


def test_only_json_is_taken(server):
    body = {"texts": []}
    assert server.send("/predict", body, content_type="text/plain").status == 415
    assert server.send("/predict", body, content_type="Application/JSON; charset=x").status == 200


@pytest.mark.parametrize("host", ["localhost:1", "127.0.0.1", "[::1]:80", "desk.EXAMPLE:443"])
def test_it_answers_to_its_own_names(server, host):
    assert server.send("/health", host=host).json == {"status": "ok"}


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.example", "localhost.example:80"])
def test_it_answers_to_no_other_name(server, host):
    answer = server.send("/info", host=host)
    assert (answer.status, "--allow-host" in answer.json["detail"]) == (403, True)


@pytest.mark.parametrize(("name", "texts"), [("server", TEXTS), ("fields_server", ROWS)])
def test_the_schema_is_true(request, name, texts):
    server = request.getfixturevalue(name)
    document = server.send("/openapi.json").json
    assert set(document["paths"]) == {"/predict", "/explain", "/health", "/info"}

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"]
        whole = schema | {"components": document["components"]}
        return jsonschema.Draft202012Validator(whole).is_valid(value)

    bodies = [{"texts": each} for each in (texts, texts * 5, texts * 400, [1], ["a"], [{"b": 1}])]
    bodies += [{"texts": texts, "min_confidence": each} for each in (None, 1, 1.5, "1")]
    for path in ("/predict", "/explain"):
        operation = document["paths"][path]["post"]
        for body in bodies:
            answer = server.send(path, body)
            assert fits(body, operation["requestBody"]) == (answer.status == 200), json.dumps(body)
            assert fits(answer.json, operation["responses"][str(answer.status)])
        assert not fits({}, operation["responses"]["200"])
    for path in ("/health", "/info"):
        assert fits(server.send(path).json, document["paths"][path]["get"]["responses"]["200"])


def test_there_is_no_page_with_outside_assets(server):
    assert [server.send(path).status for path in ("/docs", "/redoc")] == [404, 404]


def test_an_abstention_names_the_threshold_of_its_own_label(serve, tickets):
    model = shiwake.TextClassifier("fast", precision={"delivery": 0.85, "billing": 0.999})
    with pytest.warns(shiwake.ShiwakeWarning):
        model.fit(*tickets)
    thresholds = {each["label"]: each["threshold"] for each in model.promise_["labels"]}
    texts = sorted({word for text in tickets[0][:60] for word in text.split()})
    found = {
        (best, abstention["cause"], abstention["threshold"])
        for best, prediction in zip(model.predict(texts), serve(model).predict(texts), strict=True)
        if (abstention := prediction["abstention"]) and prediction["confidence"]
    }
    assert found == {
        ("billing", "out_of_reach", None),
        ("delivery", "below_threshold", thresholds["delivery"]),
    }


@pytest.mark.parametrize(
    ("path", "body", "code", "values"),
    [
        ("/predict", b"{", "not_json", {}),
        ("/predict", {}, "invalid", {}),
        ("/nowhere", None, "no_such_route", {}),
        ("/predict", {"texts": [{}] * 1001}, "too_many_texts", {"size": 1001, "limit": 1000}),
        ("/predict", {"texts": [{"amount": "x"}]}, "bad_field_value", {"field": "amount"}),
        ("/predict", {"texts": [{"text": "\ufdfa" * 31_000}]}, "too_large", {"limit": 1_000_000}),
        (
            "/explain",
            {"texts": [{"text": "\ufdfa" * 600}]},
            "too_long_to_explain",
            {"size": 18 * 600, "limit": 10_000},
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_has_a_code_and_values(fields_server, path, body, code, values):
    answer = fields_server.send(path, body).json
    assert (answer["code"], answer["values"]) == (code, values)


def test_the_limit_holds_for_texts_once_they_are_normalized(server):
    """U+FDFA becomes 33 bytes."""
    fitting, past = (server.send("/predict", {"texts": ["\ufdfa" * n] * 3}) for n in (10101, 10102))
    assert (fitting.status, past.status) == (200, 413)
