"""The page, in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import shiwake

HOSTILE = '<img src=x onerror="document.title=1"><b>bold</b>'
OPTIONS = "#question-picker [role=option]"
REACTION_MS = 200

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    pages, errors = [], []

    def visit(server, **options):
        pages.append(page := browser.new_page(**{"locale": "en-GB"} | options))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not errors


@pytest.fixture
def begun(label, write_csv, truth):
    """Every third ticket has its label."""
    rows = [(text, "" if n % 3 else name) for n, (text, name) in enumerate(truth.items())]
    server = label(write_csv([["text", "label"], *rows]))
    server.settled()
    return server


def question(page):
    """Read it, as a person must before the page takes a key."""
    expect(page.locator("#text")).to_be_visible()
    page.wait_for_timeout(REACTION_MS)
    return page.locator("#text").inner_text()


def press(page, key):
    """Press a key that is to move on. Gives the text that it was pressed on."""
    text = question(page)
    page.keyboard.press(key)
    expect(page.locator("#text")).not_to_have_text(text)
    return text


def hold_answers(page):
    """Gives the list in which the page's answers wait, as they do for a slow disk."""
    held = []
    page.route("**/api/answer", lambda route: held.append(route))
    return held


def release(page, held):
    while not held:
        page.wait_for_timeout(10)
    held.pop().continue_()


def open_tab(page, name):
    page.get_by_role("navigation").get_by_role("button", name=name, exact=True).click()


def test_one_key_labels_skips_or_undoes(visit, begun, truth):
    page, names = visit(begun), sorted(set(truth.values()))
    expect(page.locator(OPTIONS)).to_have_text([f"{n}{name}" for n, name in enumerate(names, 1)])
    suggested = page.locator(f"{OPTIONS}[aria-selected=true] bdi").inner_text()
    first, second = press(page, "Enter"), press(page, "2")
    assert begun.labels_by_text().items() >= {first: suggested, second: names[1]}.items()
    skipped = press(page, "ArrowRight")
    assert len(begun.ask("skipped")["rows"]) == 1
    press(page, "ArrowLeft")
    assert question(page) == skipped
    page.reload()
    question(page)
    page.keyboard.press("Control+z")
    expect(page.locator("#done")).to_have_text("Undone.")
    assert question(page) == second
    assert begun.labels_by_text().keys() & {first, second} == {first}


def test_a_random_row_comes_without_an_opinion(visit, begun):
    page = visit(begun)
    for _ in range(3):
        press(page, "1")
    expect(page.locator("#about")).to_contain_text("Drawn at random")
    expect(page.locator(f"{OPTIONS}[aria-selected=true]")).to_have_count(0)
    page.keyboard.press("Enter")
    assert begun.ask("status")["version"] == 3


def test_typing_finds_any_of_many_labels_or_makes_one(visit, label, write_csv):
    rows = [(f"about subject{n:03} and topic{n}", f"desk_{n:03}") for n in range(150)]
    rows += [(f"more on subject{n:03}", "") for n in range(150)]
    server = label(write_csv([["text", "label"], *rows]))
    server.settled()
    page = visit(server)
    expect(page.locator(OPTIONS)).to_have_count(150)
    expect(page.locator(f"{OPTIONS} kbd")).to_have_count(9)
    expect(page.locator(OPTIONS).first).to_have_text(f"1desk_{question(page)[-3:]}")
    page.keyboard.type("DESK 149")
    found = press(page, "Enter")
    page.keyboard.type(" 2FA")
    expect(page.locator(OPTIONS)).to_have_text(["New label:2FA"])
    made = press(page, "Enter")
    assert server.labels_by_text().items() >= {found: "desk_149", made: "2FA"}.items()


def test_a_double_press_answers_one_row(visit, begun):
    page = visit(begun)
    page.clock.install(time=0)
    page.reload()
    first = question(page)
    page.clock.pause_at(3600)
    press(page, "1")
    second = question(page)
    for key in ("1", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    page.clock.run_for(REACTION_MS + 1)
    assert press(page, "2") == second
    assert begun.ask("status")["version"] == 2
    assert begun.labels_by_text().items() >= {first: "account", second: "billing"}.items()


def test_three_rows_are_typed_ahead_of_the_saving_and_the_last_is_undone(visit, label, write_csv):
    server = label(write_csv([["text"], ["late parcel"], ["my money"], ["no login"]]))
    page = visit(server)
    held = hold_answers(page)
    page.get_by_role("combobox").press_sequentially("post")
    for begun_early, rest in [("re", "fund"), ("lo", "gin"), ("", "")]:
        text = question(page)
        page.keyboard.type(f"\n{begun_early}")
        release(page, held)
        expect(page.locator("#text:visible", has_text=text)).to_have_count(0)
        page.keyboard.type(rest)
    assert server.counts() == {"post": 1, "refund": 1, "login": 1}
    page.keyboard.press("ArrowLeft")
    assert question(page) == text


@pytest.mark.parametrize(
    ("names", "typed", "meant"),
    [(["1", "2", "10", "12"], "12\n", "12"), (["0", "1", "unsure"], "1", "1")],
)
def test_a_label_that_is_a_number_is_given_by_typing_it(
    visit, label, write_csv, names, typed, meant
):
    rows = [(f"about {name}", name) for name in names]
    server = label(write_csv([["text", "label"], *rows, ["open", ""]]))
    page = visit(server)
    question(page)
    page.keyboard.type(typed)
    expect(page.locator("#finished")).to_be_visible()
    assert server.labels_by_text()["open"] == meant


def test_levels_are_found_however_their_sign_is_typed(visit, label, write_csv):
    rows = [["text", "label"], ["晴れ", "情報 > 天気"], ["選挙", "情報 > ニュース"], ["雨", ""]]
    page = visit(label(write_csv(rows)))
    question(page)
    page.keyboard.type("情報＞天気")
    expect(page.locator(OPTIONS)).to_have_text(["情報 > 天気"])


def test_the_keys_scroll_a_long_text_and_still_work_after_a_click_on_it(visit, label, write_csv):
    server = label(write_csv([["text", "label"], ["one", "a"], ["two", "b"], ["line\n" * 99, ""]]))
    page = visit(server)
    question(page)
    page.keyboard.press("PageDown")
    assert page.locator("#text").evaluate("text => text.scrollTop") > 0
    page.keyboard.type("long")
    page.click("#text")
    page.keyboard.press("Enter")
    expect(page.locator("#done")).to_have_text("Saved 1 row as long.")


def test_an_input_method_makes_a_label_and_its_wide_digits_are_shortcuts(visit, begun, truth):
    page = visit(begun, locale="ja-JP")
    text, ime = question(page), page.context.new_cdp_session(page)

    def compose(reading):
        ime.send(
            "Input.imeSetComposition", {"text": reading, "selectionStart": 1, "selectionEnd": 1}
        )

    compose("はいそう")
    page.keyboard.press("Enter")  # It only settles the word.
    ime.send("Input.insertText", {"text": "配送"})
    expect(page.locator(OPTIONS)).to_have_text(["新しいラベル:配送"])
    assert begun.ask("status")["version"] == 0
    press(page, "Enter")
    second = question(page)
    compose("１")
    expect(page.locator("#text")).not_to_have_text(second)
    assert begun.labels_by_text().items() >= {text: "配送", second: min(truth.values())}.items()
    assert (begun.ask("status")["version"], page.get_by_role("combobox").input_value()) == (2, "")


def test_with_no_labels_it_starts_from_groups(visit, label, inbox):
    server = label(inbox)
    page = visit(server)
    cards = page.locator("#group-list .card")
    exception = cards.first.locator("li").first
    left_out = exception.inner_text()
    exception.get_by_role("checkbox").uncheck()
    held = hold_answers(page)
    cards.first.get_by_role("combobox").fill("orders")
    page.keyboard.type("\nOrd")
    release(page, held)
    expect(cards.first).to_contain_class("settled")
    page.keyboard.type("ers\n")
    release(page, held)
    expect(cards.nth(1)).to_contain_class("settled")
    cards.nth(2).get_by_role("button", name="Pass over").click()
    expect(cards.nth(2)).to_contain_text("passed over")
    assert server.counts() == {"orders": 9}
    assert left_out not in server.labels_by_text()


def test_a_search_is_labelled_but_for_its_exceptions(visit, label, write_csv):
    texts = [f"Ｐarcel {n} is late" for n in range(120)]
    rows = [
        ["text", "label"],
        *((x, "") for x in texts),
        ["parcel bill", "money"],
        ["parcel ok", ""],
    ]
    server = label(write_csv(rows))
    page = visit(server)
    open_tab(page, "Find")
    page.keyboard.type("parcel -ok")
    page.keyboard.press("Enter")
    expect(page.locator("#ticked")).to_have_text("120 rows ticked")
    page.get_by_role("button", name="Show more").click()
    page.get_by_label(texts[70]).uncheck()
    page.keyboard.type("post\n")
    expect(page.locator("#done")).to_have_text("Saved 119 rows as post.")
    expect(page.locator("#query")).to_be_focused()
    assert server.labels_by_text() == dict.fromkeys(texts[:70] + texts[71:], "post") | {
        "parcel bill": "money"
    }
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#count")).to_have_text("1 of 122 rows labelled")
    page.get_by_label(texts[0]).check()
    page.keyboard.press("1")
    expect(page.locator("#count")).to_have_text("2 of 122 rows labelled")
    page.get_by_label(texts[1]).press("Control+z")
    expect(page.locator("#count")).to_have_text("1 of 122 rows labelled")


def test_a_rows_near_copies_come_first_among_its_neighbours(visit, label, write_csv, truth):
    rows = [(text + end, "") for text in truth for end in ("", " Thanks.")]
    page = visit(label(write_csv([["text", "label"], ["hello", "other"], *rows])))
    text = question(page)
    page.get_by_role("button", name="Label similar rows").click()
    expect(page.locator("#rows bdi").first).to_have_text(text)
    expect(page.locator("#rows bdi").nth(1)).to_contain_text(text.removesuffix(" Thanks."))


def test_an_earlier_answer_is_changed_and_labels_are_renamed_and_merged(visit, begun):
    page = visit(begun)
    text = press(page, "1")
    press(page, "1")
    open_tab(page, "Find")
    page.get_by_role("button", name="Labelled").click()
    page.locator("#rows li", has_text=text).get_by_role("button", name="Open").click()
    assert question(page) == text
    page.keyboard.press("2")
    expect(page.locator("#rows li", has_text=text).get_by_role("checkbox")).to_be_focused()
    expect(page.locator("#rows li", has_text=text).locator(".chip")).to_have_text("billing")

    before = begun.counts()
    open_tab(page, "Labels")
    for old, new, action in [("billing", "money", "Rename"), ("account", "MONEY", "Merge")]:
        page.get_by_role("combobox", name=old).fill(new)
        page.get_by_role("button", name=action).click()
        expect(page.get_by_role("combobox", name=old)).to_have_count(0)
        expect(page.get_by_role("combobox", name="money")).to_be_focused()
    assert begun.counts()["money"] == before["billing"] + before["account"]


def test_doubtful_labels_are_fixed_or_confirmed(visit, label, write_csv):
    rows = [
        (f"{name} {word} {other}", name)
        for name in ("parcel", "invoice")
        for word in ("please", "where", "again", "today")
        for other in ("sir", "madam", "thanks", "hello", "urgent")
    ]
    odd = [("my parcel is a parcel", "invoice"), ("an invoice for an invoice", "parcel")]
    server = label(write_csv([["text", "label"], *rows, *odd]))
    page = visit(server)
    open_tab(page, "Check")
    for text, choice in [(odd[0][0], "Change to parcel"), (odd[1][0], "Keep parcel")]:
        card = page.locator("#doubt-list .card", has_text=text)
        card.get_by_role("button", name=choice).click()
        expect(card).to_have_count(0)
    assert [server.labels_by_text()[text] for text, _ in odd] == ["parcel", "parcel"]
    assert not {text for text, _ in odd} & {row["text"] for row in server.ask("doubts")["rows"]}


def test_a_held_enter_keeps_one_label_and_no_change_is_offered_to_the_same(visit, begun):
    rows = begun.ask("texts", rows=begun.ask("labelled")["rows"][:3])["rows"]
    doubts = {"rows": [row | {"suggested": row["labels"]} for row in rows]}
    page = visit(begun)
    page.route("**/api/doubts", lambda route: route.fulfill(json=doubts))
    question(page)
    open_tab(page, "Check")
    keep = page.get_by_role("button", name="Keep")
    keep.first.focus()
    assert page.get_by_role("button", name="Change to").count() == 0
    page.keyboard.down("Enter")
    expect(keep).to_have_count(2)
    expect(keep.first).to_be_focused()
    page.wait_for_timeout(REACTION_MS)
    page.keyboard.down("Enter")
    expect(page.locator("#work")).to_have_attribute("aria-busy", "false")
    assert begun.ask("status")["version"] == 1


def test_several_labels_are_toggled_and_then_saved(visit, label, write_csv):
    rows = [["text", "label"], ["one", "a"], ["two", "b"], ["three", "c"], ["x y", ""], ["z", ""]]
    server = label(write_csv(rows), "--multi-label")
    page = visit(server)
    question(page)
    page.keyboard.type("1232")
    text = press(page, "Enter")
    assert server.labels_by_text()[text] == ["a", "c"]


def test_a_failed_save_is_shown_and_the_page_goes_on_after_a_restart(visit, begun, label):
    page = visit(begun)
    text = question(page)
    begun.close()
    page.keyboard.type("acc\n")
    expect(page.locator("#problem")).to_contain_text("That was not saved")
    expect(page.locator("#offline")).to_contain_text("The server does not answer")
    assert (question(page), page.locator("#done").inner_text()) == (text, "")
    server = label("data.csv", port=begun.port)
    expect(page.locator("#offline")).to_be_empty()
    expect(page.get_by_role("combobox")).to_have_value("acc")
    press(page, "Enter")
    expect(page.locator("#problem")).to_be_empty()
    assert server.labels_by_text()[text] == "account"


def test_a_second_tab_answers_the_row_that_it_shows_and_undoes_its_own(visit, begun):
    one, other = visit(begun), visit(begun)
    shown = question(other)
    press(one, "1")
    assert press(other, "2") == shown
    last = press(one, "3")
    other.keyboard.press("ArrowLeft")
    expect(other.locator("#done")).to_have_text("Undone.")
    labels = begun.labels_by_text()
    assert (labels[shown], last in labels) == ("account", True)


def test_the_figures_their_growth_and_the_downloads(visit, label, write_csv, truth):
    server = label(write_csv([["text", "label"], *truth.items()], "2026.04.csv"))
    point, page = server.settled()["progress"]["curve"][-1], visit(server)
    expect(page.locator("#accuracy")).to_have_text(f"{point['accuracy']:.0%}")
    expect(page.locator("#interval")).to_contain_text(f"{point['interval'][0]:.0%} to ")
    expect(page.locator("#growth polyline")).to_have_count(2)
    for caption in ("Model", "Excel"):
        with page.expect_download(timeout=120_000) as download:
            page.get_by_role("button", name=caption, exact=True).click()
        download.value.save_as(Path(download.value.suggested_filename).resolve())
    assert set(shiwake.load("2026.04.shiwake").classes_) == set(truth.values())
    assert shiwake.read("2026.04-labelled.xlsx").labels == list(truth.values())


@pytest.mark.parametrize(("locale", "tab"), [("en-US", "Label"), ("ja-JP", "ラベル付け")])
def test_every_view_keeps_text_as_text_and_fits_a_phone(
    visit, label, write_csv, truth, locale, tab
):
    rows = [
        (f"{HOSTILE} {text}", "" if n % 9 == 0 else HOSTILE * (n % 2 + 1))
        for n, text in enumerate(truth)
    ]
    server = label(write_csv([["text", "label"], *rows]), "--exact-labels")
    page = visit(server, locale=locale, viewport={"width": 360, "height": 700}, color_scheme="dark")
    expect(page.locator("#tabs button").first).to_have_text(tab)
    assert page.locator("#tabs").evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")
    shown = {
        "question": "#text",
        "groups": "#groups .card",
        "list": "#rows li",
        "doubts": "#doubts .card",
    }
    for view, selector in (shown | {"labels": "#label-list li"}).items():
        page.click(f"#tabs [value={view}]")
        if view == "list":
            page.click("#show-labelled")
        expect(page.locator(selector).first).to_be_visible()
        assert view == "labels" or HOSTILE in page.locator(f"#{view}").text_content()
        assert page.locator("main img, main b:text('bold')").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert not re.search("undefined|null|NaN", page.locator("main").inner_text())
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 31)"
