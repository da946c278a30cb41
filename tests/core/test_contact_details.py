"""No contact detail reaches a saved model or a report. The details are made up."""

import io
import json
import random
import re
import zipfile
from html import unescape

import numpy as np
import pytest

import shiwake
from shiwake.plugin import Masker

LEAK = "hold contact details"
RANDOM = random.Random(0)
# The sample has no "qz" and no run of these digits, so any piece that is found came from a detail.
ADDRESSES = [f"qz{name}qz@qzmail.example" for name in ("billing", "desk", "shop", "help")]
PHONES = ["070-7878-8787", "０８０ー８７７８ー７８８７", "+81 70 7887 8778", "4787 8787 7878 7887"]
PIECE = re.compile("qz|[78７８]{3}")


@pytest.fixture(scope="module")
def signed(tickets):
    """Each label has a sender of its own, so that the details are the strongest features."""
    texts, labels = (each[:80] for each in tickets)
    senders = [sorted(set(labels)).index(label) for label in labels]
    return [f"{x} {ADDRESSES[i]} {PHONES[i]}" for x, i in zip(texts, senders, strict=True)], labels


def pieces_in(model, path):
    """The pieces of details among the file's strings, and among the n-grams of its tries."""
    model.save(path)
    found = []
    with zipfile.ZipFile(path) as archive:

        def array(reference):
            return np.load(io.BytesIO(archive.read(reference["file"]))).tolist()

        def visit(node):
            if "parents" in node and "words" not in node:
                letters = [chr(max(symbol, 0)) for symbol in array(node["symbols"])]
                parents = array(node["parents"])
                found.extend(
                    letters[p] + x for p, x in zip(parents, letters, strict=True) if p >= 0
                )
            return node

        for name in archive.namelist():
            if name.endswith(".json"):
                json.loads(archive.read(name), object_hook=visit, parse_float=str)
                found += re.findall(r'"((?:[^"\\]|\\.)*)"', archive.read(name).decode())
    return [each for each in found if PIECE.search(each)]


@pytest.mark.parametrize(
    "settings",
    [
        *({"preset": name} for name in ("default", "fast", "classic", "incremental")),
        {"classifier": "rules"},
        {"classifier": ("voting", {"members": [{"normalizers": ["lowercase"]}, "fast"]})},
    ],
    ids=str,
)
def test_a_saved_model_has_no_piece_of_a_detail(settings, signed, tmp_path):
    model = shiwake.TextClassifier(validate=False, **settings).fit(*signed)
    assert pieces_in(model, tmp_path / "model") == []


@pytest.mark.parametrize("preset", ["fast", "streaming"])
def test_the_file_is_the_same_whatever_the_details_are(preset, signed, tmp_path):
    texts, labels = signed
    others = [text.replace("qz", "wy").replace("78", "56") for text in texts]
    for name, rows in {"one": texts, "other": others}.items():
        shiwake.TextClassifier(preset).fit(rows, labels).save(tmp_path / name)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


@pytest.mark.parametrize("form", ["X{}", "TK{}", "{}Z", "ORD-{}"])
def test_a_saved_model_has_no_piece_of_a_members_number(form, tickets, reloaded, tmp_path):
    texts = [f"{text} {form.format(7878787)}" for text in tickets[0][:40]]
    model = shiwake.TextClassifier("fast", validate=False).fit(texts, tickets[1][:40])
    assert pieces_in(model, tmp_path / "model") == []
    assert "xxnumber" in reloaded(model).analyze(form.format(7878787))


@pytest.fixture(scope="module")
def unmasked(signed):
    with pytest.warns(shiwake.ShiwakeWarning, match=f"{LEAK}.*'mask'"):
        return shiwake.TextClassifier("fast", normalizers=["nfkc", "lowercase"]).fit(*signed)


def test_the_warning_about_ones_own_normalizers_is_true(unmasked, tmp_path):
    assert {"qz", "qzdeskqz", "7878"} <= set(pieces_in(unmasked, tmp_path / "model"))


def test_later_rows_are_warned_of_too(tickets, signed):
    model = shiwake.TextClassifier("incremental", normalizers=["lowercase"], language="und")
    model.fit(*tickets)
    with pytest.warns(shiwake.ShiwakeWarning, match=LEAK):
        model.partial_fit(*signed)


def test_a_normalizer_that_redacts_draws_no_warning(signed, recwarn):
    def redact(text):
        return text.partition(" qz")[0]

    shiwake.TextClassifier("fast", normalizers=[redact]).fit(*signed)
    assert not recwarn


def shown(path):
    """The page's text without its tags, which may divide a detail, and without its figures."""
    page = path.read_text("utf-8")
    return unescape(re.sub(r"<[^>]*>|[\d.]+%", "", page[page.index('id="words"') :]))


@pytest.mark.parametrize("masks", [True, False])
def test_a_report_has_no_piece_of_a_detail(masks, unmasked, signed, tmp_path):
    texts, labels = signed
    model = shiwake.TextClassifier("fast").fit(*signed) if masks else unmasked
    shiwake.report(tmp_path / "page.html", model, texts, labels[1:] + labels[:1])
    text = shown(tmp_path / "page.html")
    assert not PIECE.search(text)
    assert any(f"{row.partition(' qz')[0]} xxemail xxphone" in text for row in texts)
    assert model.explain(texts[0]).text == texts[0]


@pytest.mark.parametrize("kind", ["category", "tags"])
def test_fields_tell_senders_apart_without_keeping_them(kind, tmp_path, reloaded):
    senders = [*ADDRESSES, *PHONES, "nobody"]
    rows, labels = [{"sender": each} for each in senders] * 5, list("abcdefghi") * 5
    model = shiwake.TextClassifier(fields={"sender": kind}).fit(rows, labels)
    assert pieces_in(model, tmp_path / "model") == []
    assert list(reloaded(model).predict(rows)) == labels
    shiwake.report(tmp_path / "page.html", model, rows, labels[::-1])
    assert "sender: xxemail" in shown(tmp_path / "page.html")
    assert not PIECE.search(shown(tmp_path / "page.html"))


def phone(number):
    return f"070-7{number // 10_000:03}-{number % 10_000:04}"


@pytest.mark.parametrize("kind", ["category", "tags"])
def test_trying_every_number_does_not_single_out_a_caller(kind, reloaded):
    callers = [123, 45_678]
    rows = [{"caller": phone(number)} for number in callers for _ in range(9)]
    model = reloaded(shiwake.TextClassifier(fields={"caller": kind}).fit(rows, [0] * 9 + [1] * 9))
    known = np.flatnonzero(model.familiarity([{"caller": phone(n)} for n in range(60_000)]))
    assert set(callers) < set(known)
    assert 30 < len(known) < 100  # One in a thousand.


def test_a_contact_detail_of_one_or_two_rows_is_not_kept(reloaded):
    values = [phone(1), *[phone(2)] * 2, *[phone(3)] * 3, "withheld"]
    rows = [{"caller": value} for value in values]
    model = shiwake.TextClassifier(fields={"caller": "category"}).fit(rows, list("abbaaab"))
    assert (reloaded(model).familiarity(rows) > 0).tolist() == [False] * 3 + [True] * 4


def test_a_plain_category_is_never_taken_for_a_contact_detail():
    rows = [{"from": f"desk {n}"} for n in range(5_000)] + [{"from": phone(1)}] * 3
    model = shiwake.TextClassifier(fields=["from"], classifier="multinomial-nb", validate=False)
    model.fit(rows, [0] * 5_000 + [1] * 3)
    chances = model.predict_proba(rows)[:, 1]
    assert chances[:5_000].max() < chances[-1]


def test_a_field_of_long_numbers_is_saved_without_any_of_them(tmp_path):
    numbers = [RANDOM.randrange(2_020_000_000, 2_030_000_000) for _ in range(60)]
    rows, labels = [{"phone": x} for x in numbers], [x > 2_025_000_000 for x in numbers]
    model = shiwake.TextClassifier(fields=["phone"]).fit(rows, labels)
    model.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        saved = b"".join(map(archive.read, archive.namelist()))
    assert not any(np.float64(number).tobytes() in saved for number in numbers)
    assert model.score(rows, labels) > 0.9


def test_a_plugin_can_have_more_masked(signed):
    class Customers:
        def normalize_text(self, text):
            return re.sub(r"C-\d+", "xxcustomer", text)

        def find_contact_details(self, text):
            return [(*match.span(), "xxcustomer") for match in re.finditer(r"C-\d+", text)]

        @shiwake.hookimpl
        def shiwake_normalizers(self):
            return {"customers": Customers}

    registry = shiwake.Registry()
    registry.register(Customers())
    assert Masker(registry).mask("C-12, info@example.com") == "xxcustomer, xxemail"
    with pytest.warns(shiwake.ShiwakeWarning, match=f"{LEAK}.*'mask'"):
        shiwake.TextClassifier("fast", normalizers=["customers"], registry=registry).fit(*signed)


@pytest.mark.parametrize(
    ("text", "known"), [("", False), ("call me", False), ("x" * 40 + "{}", True)]
)
def test_a_row_with_a_detail_in_a_field_cannot_be_found_by_guessing(text, known):
    phones = [f"090-5550-{number:04}" for number in range(10)] * 4
    rows = [{"text": text.format(at), "phone": phone} for at, phone in enumerate(phones)]
    rows.append({"text": text.format(""), "phone": "none"})
    model = shiwake.TextClassifier(fields={"phone": "category"}).fit(
        rows, ["a", "b", "b"] * 13 + ["a"] * 2
    )
    assert model.has_seen(rows).tolist() == [known] * 40 + [True]
    assert not len(model.pipeline_.calibration.conflicts)
