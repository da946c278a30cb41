import pytest
from playwright.sync_api import expect


@pytest.fixture
def visit(browser):
    """Opens a server's page. It must ask nothing of any other, and its scripts must not fail."""
    context, errors, requests = browser.new_context(), [], []

    def visit(server):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda entry: "Policy" in entry.text and errors.append(entry.text))
        page.on("request", lambda request: requests.append((server.url, request.url)))
        page.goto(server.url)
        expect(page.get_by_label("Text")).to_be_focused()
        return page

    yield visit
    context.close()
    assert not errors
    assert all(url.startswith(home) for home, url in requests)


@pytest.mark.parametrize(
    ("text", "word"), [("😀👨‍👩‍👧 My parcel is late", "parcel"), ("𠮷😀荷物が届かない", "荷物")]
)
def test_it_shows_the_label_its_confidence_and_the_words(visit, server, text, word):
    page = visit(server)
    page.keyboard.insert_text(text)
    expect(page.locator("#verdict")).to_have_text("delivery")
    expect(page.locator("#confidence")).to_have_text(
        f"{server.model.classify(text).confidence:.1%}"
    )
    expect(page.locator("#marked")).to_have_text(text)
    expect(page.locator("#marked")).to_have_attribute("lang", "" if word.isascii() else "ja")
    assert word in page.locator("#marked mark.for").all_text_contents()


def test_markup_in_a_text_or_a_label_is_shown_as_text(visit, server, hostile):
    page, text = visit(server), f"I forgot my password and cannot log in to my account {hostile}"
    page.keyboard.insert_text(text)
    expect(page.locator("#verdict")).to_have_text(hostile)
    expect(page.locator("#marked")).to_have_text(text)
    expect(page.locator("#legend")).to_contain_text(hostile)
    expect(page.get_by_role("button").first).to_contain_text(hostile)
    assert (page.title(), page.locator("body :is(script, img)").count()) == ("shiwake", 0)
    policy = server.send("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_the_keyboard_chooses_a_label_to_explain(visit, server):
    page = visit(server)
    page.keyboard.type("My parcel is late")
    expect(page.locator("#marked")).to_have_text("My parcel is late")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    second = list(server.model.classify("My parcel is late").scores)[1]
    expect(page.locator("#legend")).to_contain_text(f"{second} rather than delivery")
    expect(page.get_by_role("button", pressed=True)).to_be_focused()


def test_nothing_is_asked_until_an_input_method_has_settled(visit, server):
    page, asked = visit(server), []
    page.on("request", lambda request: asked.append(request.post_data_json["texts"]))
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "にもつ", "selectionStart": 3, "selectionEnd": 3}
    )
    page.wait_for_timeout(400)
    keyboard.send("Input.insertText", {"text": "荷物"})
    expect(page.locator("#marked")).to_have_text("荷物")
    assert asked == [["荷物"], ["荷物"]]


@pytest.mark.parametrize("path", ["/predict", "/explain"])
def test_a_late_answer_is_ignored(visit, server, path):
    page, held = visit(server), []
    page.route(server.url + path, lambda route: held.append(route), times=1)
    with page.expect_request(server.url + path):
        page.get_by_label("Text").fill("My parcel is late")
    page.get_by_label("Text").fill("I was charged twice")
    expect(page.locator("#marked")).to_have_text("I was charged twice")
    held[0].continue_()
    page.wait_for_timeout(300)
    expect(page.locator("#verdict")).to_have_text("billing")
    assert page.locator("#marked").text_content() == "I was charged twice"


def test_unknown_long_and_empty_texts(visit, server):
    page = visit(server)
    page.get_by_label("Text").fill("ψ")
    expect(page.locator("#remark")).to_have_text("Nothing here was seen in training")
    page.get_by_label("Text").fill("parcel " * 1500)
    expect(page.locator("#legend")).to_contain_text("the limit is 10,000")
    expect(page.locator("#verdict")).to_have_text("delivery")
    page.get_by_label("Text").fill("")
    expect(page.locator("#answer")).to_be_hidden()


def test_fields_and_several_labels_that_are_numbers(visit, fields_server):
    page = visit(fields_server)
    page.get_by_label("Text").fill("it is late")
    page.get_by_label("amount").fill("lots")
    expect(page.get_by_role("alert")).to_contain_text("'lots', which is not a number")
    page.get_by_label("amount").fill("1050")
    expect(page.locator("#verdict bdi")).to_have_count(2)
    assert set(page.locator("#verdict bdi").all_text_contents()) == {"2.0", "10.0"}
    page.get_by_role("button", name="10.0").click()
    expect(page.locator("#legend")).to_contain_text("10.0")
    expect(page.locator("#weights")).to_contain_text("amount +")
