"""The page, while its server hangs, restarts or gets another model."""

import signal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import shiwake

SOON = {"timeout": 30_000}


@pytest.fixture(scope="module")
def old(english):
    return shiwake.TextClassifier("fast").fit(*english)


@pytest.fixture(scope="module")
def new(english):
    """It has other labels, and a field."""
    rows = [{"text": text, "plan": "pro"} for text in english[0]]
    return shiwake.TextClassifier("fast", fields=["plan"]).fit(
        rows, [x.upper() for x in english[1]]
    )


def showing_delivery(page):
    page.get_by_label("Text").fill("My parcel is late")
    expect(page.locator("#marked")).to_have_text("My parcel is late")
    expect(page.locator("#verdict")).to_have_text("delivery")
    return page


def expect_waiting(page):
    expect(page.locator("#notice")).to_contain_text("Waiting for the server", **SOON)
    expect(page.locator("#answer")).to_be_hidden()


def expect_new_model(page):
    expect(page.locator("#verdict")).to_have_text("DELIVERY", **SOON)
    expect(page.locator("#legend")).to_contain_text("DELIVERY rather than")
    expect(page.locator("#notice")).to_contain_text("new model")
    expect(page.get_by_label("plan")).to_be_visible()
    expect(page.get_by_label("Text")).to_have_value("My parcel is late")


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="Windows cannot pause a process.")
def test_while_the_server_hangs_no_old_label_is_shown(visit, serve, old):
    server = serve(old)
    page = showing_delivery(visit(server))
    server.process.send_signal(signal.SIGSTOP)
    page.get_by_label("Text").fill("I was charged twice")
    expect_waiting(page)
    server.process.send_signal(signal.SIGCONT)
    expect(page.locator("#verdict")).to_have_text("billing", **SOON)
    expect(page.locator("#notice")).to_be_empty()


def test_it_recovers_from_a_restart_with_another_model(visit, serve, old, new):
    server = serve(old)
    page = showing_delivery(visit(server))
    server.close()
    expect_waiting(page)
    serve(new, port=urlsplit(server.url).port)
    expect_new_model(page)
    expect(page.get_by_label("Text")).to_be_focused()


@pytest.mark.parametrize("noticed_by", ["waiting", "a click"])
def test_answers_of_two_models_are_never_mixed(visit, serve, old, new, noticed_by):
    server = serve(old)
    page = showing_delivery(visit(server))
    if noticed_by == "a click":
        page.route("**/health", lambda route: route.fulfill(json={"status": "ok"}))
    server.replace(new)
    if noticed_by == "a click":
        page.get_by_role("button", name="billing").click()
    expect_new_model(page)


def test_it_waits_while_a_proxy_has_no_server(visit, server):
    page = showing_delivery(visit(server))
    page.route("**/*", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    page.get_by_label("Text").fill("I was charged twice")
    expect_waiting(page)
    page.unroute("**/*")
    expect(page.locator("#verdict")).to_have_text("billing", **SOON)
