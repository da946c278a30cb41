"""A served model takes its own text columns."""

import jsonschema
import pytest
from playwright.sync_api import expect

import shiwake

ROWS = [
    {"subject": "hello", "body": f"{words} {number}", "amount": number}
    for number in range(10)
    for words in ("my parcel is late", "the invoice is wrong")
]
LABELS = ["delivery", "billing"] * 10


@pytest.fixture(scope="module")
def served(serve):
    return serve(shiwake.TextClassifier("fast").fit(ROWS, LABELS))


def test_a_row_is_an_object_or_a_string(served):
    assert served.send("/info").json["text_keys"] == ["subject", "body"]
    texts = [{"body": "parcel late", "subject": "hello"}, "hello\nparcel late"]
    first, second = served.predict(texts)
    assert first == second
    assert first["label"] == "delivery"
    assert [each["text"] for each in served.explain(texts)] == [texts[1]] * 2
    body = served.send("/openapi.json").json["paths"]["/predict"]["post"]["requestBody"]
    jsonschema.validate({"texts": texts}, body["content"]["application/json"]["schema"])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"subject": "hello"}, "has no 'body'"),
        ({"subject": None, "body": "a", "from": "b"}, "Use 'subject' and 'body'"),
        (1, "string, or an object"),
    ],
)
def test_a_wrong_row_is_refused(served, row, cause):
    answer = served.send("/predict", {"texts": [row]})
    assert answer.status == 422
    assert cause in answer.json["detail"]


def test_beside_fields_the_whole_text_may_be_called_text(serve):
    server = serve(shiwake.TextClassifier("fast", fields=["amount"]).fit(ROWS, LABELS))
    first, second = server.predict([ROWS[0], {"text": "hello\nmy parcel is late 0", "amount": 0}])
    assert first == second
    assert server.send("/predict", {"texts": [{"text": "a", "body": "b"}]}).status == 422


def test_the_page_has_a_box_for_each(served, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(served.url)
        page.get_by_label("subject").fill("hello")
        page.get_by_label("body").fill("the invoice is wrong")
        expect(page.locator("#marked")).to_have_text("hello\nthe invoice is wrong")
        expect(page.locator("#verdict")).to_have_text("billing")
