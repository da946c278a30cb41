import re

import pytest
from playwright.sync_api import expect

import shiwake

PHONE = {"width": 320, "height": 600}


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
    page.on("request", lambda sent: sent.post_data and asked.append(sent.post_data_json["texts"]))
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
    expect(page.locator("#scores button:has(.given)")).to_have_count(2)
    page.get_by_role("button", name="10.0").click()
    expect(page.locator("#legend")).to_contain_text("10.0")
    expect(page.locator("#weights")).to_contain_text("amount +")


def test_of_several_labels_only_those_given_are_marked(visit, fields_server):
    page = visit(fields_server)
    page.get_by_label("Text").fill("it is late")
    page.get_by_label("amount").fill("3")
    expect(page.locator("#scores button:has(.given) bdi")).to_have_text(["2.0"])
    page.get_by_label("Text").fill("it is fine")
    expect(page.locator("#remark")).to_have_text("No label is likely enough to apply")
    expect(page.locator("#scores button")).to_have_count(2)
    expect(page.locator(".given")).to_have_count(0)


@pytest.mark.parametrize(
    ("locale", "words"), [("en-GB", "which is not a number"), ("ja", "数値として読み取れません")]
)
def test_an_error_is_in_words_for_a_person(visit, fields_server, hostile, locale, words):
    page = visit(fields_server, locale=locale)
    assert (
        "--field" in fields_server.send("/predict", {"texts": [{"amount": "1,2"}]}).json["detail"]
    )
    for value in ("1,2", hostile):
        page.get_by_label("amount").fill(value)
        expect(page.get_by_role("alert")).to_contain_text(value)
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.get_by_role("alert")).not_to_contain_text("--")
    expect(page.get_by_label("amount")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("amount").fill("12")
    expect(page.locator("#problem")).to_be_empty()
    expect(page.locator("[aria-invalid=true]")).to_have_count(0)


def test_it_speaks_japanese(visit, server):
    page = visit(server, locale="ja-JP")
    page.get_by_label("テキスト").fill("荷物が届かない")
    expect(page.locator("#legend")).to_contain_text("「delivery」とする判断に")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    page.get_by_label("テキスト").fill("ψ")
    expect(page.locator("#verdict")).to_have_text("人の確認が必要")
    assert set(re.findall("[A-Za-z]+", page.locator("main").inner_text())) == {
        *("shiwake", "predict", "POST", "OpenAPI")
    }
    page.get_by_label("テキスト").fill("\ufdfa" * 40_000)
    expect(page.get_by_role("alert")).to_contain_text("1,000,000バイト以内")


def test_any_of_150_labels_is_found_and_explained(visit, serve):
    labels = [f"a_rather_long_name_of_the_desk_{number:03}" for number in range(150)]
    model = shiwake.TextClassifier("fast", validate=False)
    model.fit([f"word{number} here" for number in range(150)], labels)
    page = visit(serve(model), viewport=PHONE, color_scheme="dark")
    page.get_by_label("Text").fill("word7 here")
    expect(page.locator("#scores button")).to_have_count(10)
    page.get_by_role("button", name="Show all 150").click()
    expect(page.locator("#scores button")).to_have_count(150)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    last = list(model.classify("word7 here").scores)[-1]
    page.get_by_label("Find a label").fill(f"ＤＥＳＫ {last[-3:]}")
    page.keyboard.press("Enter")
    expect(page.locator("#scores bdi")).to_have_text([last])
    expect(page.locator("#legend")).to_contain_text(f"{last} rather than {labels[7]}")
    page.get_by_label("Find a label").fill("nowhere")
    expect(page.locator("#unmatched")).to_have_text("No label has that in its name.")


def test_a_text_left_to_a_person_shows_the_threshold_and_the_cause(visit, serve, tickets):
    model, text = shiwake.TextClassifier("fast", precision=0.85).fit(*tickets), "the посылка"
    page = visit(serve(model))
    page.get_by_label("Text").fill(text)
    expect(page.locator("#verdict")).to_have_text("Left to a person")
    expect(page.locator("#remark")).to_contain_text(
        f"{model.classify(text).confidence:.1%} is below the "
        f"{model.promise_['min_confidence']:.1%} that the model needs"
    )
    expect(page.locator("#meaning")).to_contain_text("part of this is new to the model")


def test_a_confidence_is_never_rounded_up_to_its_threshold(visit, serve, english):
    model = shiwake.TextClassifier("fast").fit(*english)
    text = next(x for x in english[0] if 0.9996 < model.classify(x).confidence < 1)
    page = visit(serve(model, "--min-confidence=1"))
    page.get_by_label("Text").fill(text)
    expect(page.locator("#remark")).to_contain_text(re.compile(r"99\.9+\d% .* 100\.0+% that this"))
    expect(page.locator("#confidence")).to_have_text(re.compile(r"^99\.9"))
    expect(page.locator("#scores button").first).to_contain_text(">99.9%")


def test_the_values_of_fields_are_offered_but_no_contact_detail(visit, serve, hostile):
    senders = ["web", "ann@example.com"]
    rows = [
        {"text": "hi", "plan": plan, "sender": senders[row % 2], "tags": [plan, "new"]}
        for row in range(8)
        for plan in ("pro", hostile)
    ]
    model = shiwake.TextClassifier("fast", fields=["plan", "sender", "tags"])
    server = serve(model.fit(rows, ["high", "low"] * 8))
    page = visit(server)
    expect(page.get_by_label("plan").locator("option")).to_have_text(
        ["(not given)", hostile, "pro"]
    )
    expect(page.locator("datalist option")).to_have_text(["web"])
    assert not re.search("xxemail|example", server.send("/info").body.decode())
    page.get_by_label("plan").select_option(hostile)
    expect(page.locator("#verdict")).to_have_text("low")
    page.get_by_label("plan").select_option("")
    page.get_by_role("checkbox", name="pro").check()
    page.get_by_label("sender").fill("Ann@example.com")
    expect(page.locator("#verdict")).to_have_text("high")
    assert page.locator("body :is(script, img)").count() == 0


def test_a_coarser_label_says_that_no_finer_is_sure(visit, serve):
    paths = [("money", "refund"), ("money", "invoice"), ("parcel", "late")] * 20
    model = shiwake.TextClassifier("fast")
    model.fit(list(map(" ".join, paths)), list(map(shiwake.LabelPath, paths)))
    page = visit(serve(model, "--min-confidence=0.7"))
    page.get_by_label("Text").fill("money refund invoice")
    expect(page.locator("#verdict")).to_have_text("money")
    expect(page.locator("#remark")).to_have_text("No finer label is sure enough")
    expect(page.locator("#legend")).to_contain_text("money > ")
