"""The `mail` normalizer."""

import zipfile
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiwake
from shiwake_plugins.mail.normalizer import MailNormalizer

REQUEST, JAPANESE, OLD = "My card was declined.", "カードが使えません。", "Where is the parcel?"
OUTLOOK = "From: Kim <k@a.example>\nSent: 4 May 2026 10:02\nTo: Support\nSubject: Parcel\n\n"
DISCLAIMER = (
    "This email and any attachments are confidential. If you are not the intended\n"
    "recipient, please delete it."
)
MAILS = [
    f"Dear Mr Tanor,\n\n{REQUEST}\n\nKind regards,\nAl Bor\nHead of sales\nTel 03 1234 5678",
    f"Hi team, {REQUEST} Thanks, Al",
    f"{REQUEST}\n\nOn Mon, 4 May 2026 at 10:02, Kim\n<k@a.example> wrote:\n> {OLD}\n>\n> Kim",
    f"On 4 May, Kim wrote:\n> {OLD}\n\n{REQUEST}",
    f"{REQUEST}\n\nOn 4 May, Kim wrote:\n{OLD}",
    f"{REQUEST}\n\nEl 4 de mayo, Kim escribió:\n> {OLD}",
    f"{REQUEST}\n\n{OUTLOOK}{OLD}",
    f"{REQUEST}\n\n-----Original Message-----\n{OUTLOOK}{OLD}",
    f"{REQUEST}\n\nVon: Kim\nGesendet: Montag\nAn: Al\nBetreff: Paket\n\n{OLD}",
    f"{REQUEST}\n\nFeladó: k@a.example\nKüldve: 10:02\nCímzett: Al\nTárgy: Csomag\n\n{OLD}",
    f"{REQUEST}\n-- \nAl Bor, who sells the best socks in town.",
    f"{REQUEST}\n\nSent from my phone\n\n{DISCLAIMER}",
    f"{REQUEST}\n\nAm 3.03.26 um 10:12 schrieb k@a.example:\n{OLD}",
    f"{REQUEST}\n\n---- On Tue, 3 Mar 2026 10:12:00 Kim <k@a.example> wrote ----\n{OLD}",
    f"{REQUEST}\n\nKim/Corp@Notes wrote on 03/21/2026 09:12:01 AM:\n\n{OLD}",
    f"{REQUEST}\r\n\r\n{OUTLOOK}{OLD}".replace("\n", "\r\n"),
]
JAPANESE_MAILS = [
    f"山川様\n\nいつもお世話になっております。\n{JAPANESE}\nよろしくお願いいたします。\n営業部 森",
    f"{JAPANESE}\n\n2026年5月4日(月) 10:02 森 <k@a.example>:\n> 荷物はどこですか",
    f"{JAPANESE}\n\n差出人: 森\n送信日時: 2026年5月4日\n宛先: 窓口\n件名: 荷物\n\n届きません",
    f"{JAPANESE}\n本メールには機密情報が含まれています。",
]


@pytest.mark.parametrize("mail", MAILS + JAPANESE_MAILS)
def test_the_rules_leave_the_senders_own_words(mail):
    assert MailNormalizer().normalize_text(mail) == (REQUEST if mail in MAILS else JAPANESE)


@pytest.mark.parametrize("mail", [*MAILS[:5], *MAILS[6:9], *JAPANESE_MAILS])
def test_they_do_so_where_the_line_breaks_were_lost(mail):
    cleaned = MailNormalizer().normalize_text(mail.replace("\n", " "))
    assert cleaned == (REQUEST if mail in MAILS else JAPANESE)


@pytest.mark.parametrize(
    "text",
    [
        "Settings > Account > Cards shows nothing",
        "I need a ticket From: Tokyo To: Osaka",
        "Product: Phone\nTime: 10:02\nMessage: my card is lost\nError: 404\nE1234",
        "Thanks to your app I lost my money.",
        "Thanks!",
        "この仕様\nを教えてください",
        "My card was declined at the shop on the corner of the street, and at the\nbest",
    ],
)
def test_what_only_resembles_boilerplate_stays(text):
    assert MailNormalizer().normalize_text(text) == text


@pytest.mark.parametrize(
    "mail",
    [
        f"---------- Forwarded message ---------\n{OUTLOOK}{OLD}",
        f"Can you take this one?\n\n---------- Forwarded message ---------\n{OUTLOOK}{OLD}",
        f"FYI\n\nThanks,\nAl\n\n{OUTLOOK}{OLD}",
        f"Fwd: parcel\n\nFor you.\n\n{OUTLOOK}{OLD}",
        f"Begin forwarded message:\n\n> {OLD}",
        f"On 4 May, Kim wrote:\n> {OLD}",
    ],
)
def test_a_forward_is_kept_without_its_header(mail):
    cleaned = MailNormalizer().normalize_text(mail)
    assert OLD in cleaned
    assert "Kim" not in cleaned


def made_up(random, words=1):
    syllables = [start + end for start in "bdfglmprst" for end in "aeiou"]
    return " ".join("".join(random.choices(syllables, k=3)) for _ in range(words))


def spanish(request, random, number="600123456", address="ana@a.example"):
    name, company = made_up(random, 2).title(), made_up(random).title()
    return (
        f"Hola {made_up(random).title()}, {request}\nUn saludo cordial,\n{name}\n"
        f"Jefa de ventas de {company}\nTeléfono {number}\n{address}\n"
        "Antes de imprimir este correo, piense en los árboles."
    )


def fitted(texts):
    (normalizer := MailNormalizer()).fit_texts(texts)
    return normalizer


@pytest.mark.parametrize("line_break", ["\n", " "])
def test_boilerplate_is_learned_in_any_language(line_break):
    random = Random(0)
    requests = [made_up(random, 6) + random.choice([".", ""]) for _ in range(120)]
    mails = [spanish(each, random).replace("\n", line_break) for each in requests]
    assert list(map(fitted(mails[:100]).normalize_text, mails[100:])) == requests[100:]


def test_a_common_request_and_a_telling_subject_stay():
    random, common = Random(0), "he olvidado mi contraseña."
    mails = [spanish(made_up(random, 6), random) for _ in range(300)]
    mails += [spanish(common, random) for _ in range(60)]
    mails += [f"pago doble\n{spanish('cobro ' + made_up(random, 5), random)}" for _ in range(40)]
    normalize = fitted(mails).normalize_text
    assert normalize(spanish(common, random)) == common
    assert normalize(spanish(f"{common} no puedo entrar en la cuenta.", random)).startswith(common)
    assert normalize(mails[-1]).startswith("pago doble\ncobro")


def test_what_is_learned_does_not_depend_on_contact_details():
    def state(number, address):
        random = Random(0)
        texts = [spanish(made_up(random, 6), random, number, address) for _ in range(50)]
        return {name: array.tolist() for name, array in fitted(texts).get_state().items()}

    first = state("600 123 456 / ０３－１２３４ 〇三一二", "ana@a.example")
    assert first["patterns"]
    assert first == state("911 987 654 / ０６－９８７６ 〇六九八", "bo.li@mail.b.test")


def test_a_model_keeps_hashes_and_no_boilerplate(tmp_path):
    random = Random(0)
    mails = [spanish(made_up(random, 6), random) for _ in range(60)]
    model = shiwake.TextClassifier("fast", normalizers=["mail"]).fit(mails, ["a", "b"] * 30)
    model.save(path := tmp_path / "model.shiwake")
    with zipfile.ZipFile(path) as archive:
        assert not any(b"imprimir" in archive.read(name) for name in archive.namelist())
    assert shiwake.load(path).analyze(spanish("una tarjeta rota", random)) == model.analyze(
        "una tarjeta rota"
    )


def test_unsound_hashes_are_refused():
    with pytest.raises(ValueError, match=r"."):
        MailNormalizer().set_state({"patterns": np.zeros((2, 2)), "markers": "x"})


PIECES = [
    *"\n\r >:.。-@1\ud800",
    "  ",
    "Thanks",
    "Hi",
    "card",
    "様",
    OUTLOOK,
    "On 4 May K wrote:",
    "Fwd:",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_is_emptied_and_the_edits_give_the_result(text):
    normalizer, edited = MailNormalizer(), text
    for start, end, new in reversed(list(normalizer.find_edits(text))):
        edited = edited[:start] + new + edited[end:]
    assert edited == normalizer.normalize_text(text)
    assert bool(edited.strip()) == bool(text.strip())


def test_the_middle_of_a_very_long_text_is_left_as_it_is():
    body = "my card was declined, again.\n" * 3_000
    assert MailNormalizer().normalize_text(f"Hello,\n{body}Thanks").split() == body.split()


@pytest.mark.parametrize(
    "start",
    [
        f"Question\n{OUTLOOK}",
        f"RE: Question\nFYI\n\n-----Original Message-----\n{OUTLOOK}",
        f"[EXT] RE: FW: Question\nCan you take this?\n\n{OUTLOOK}",
        "Question\nBegin forwarded message:\n\n> ",
    ],
)
def test_what_is_forwarded_under_a_subject_stays(start):
    assert MailNormalizer().normalize_text(start + REQUEST).endswith(REQUEST)


@pytest.mark.parametrize(
    "middle",
    [
        "From: savings\nTo: current\nDate: 4 May\n",
        "On Monday your agent wrote:\n",
        "--\n",
        "Thanks. It was the blue one\n",
    ],
)
def test_a_request_goes_on_past_what_only_looks_like_its_end(middle):
    last = "and I paid twice" if "Thanks" in middle else "Please reverse it and refund the fee."
    assert MailNormalizer().normalize_text(f"My transfer failed.\n{middle}{last}").endswith(last)


@pytest.mark.parametrize("space", ["\xa0", "\u3000", "  ", "\n"])
def test_no_piece_of_a_number_gets_past_the_mask(space):
    model = shiwake.TextClassifier("fast", normalizers=["mail", "nfkc", "mask"])
    tokens = model.analyze(f"電話は020 7946{space}0958です。返金してください。")
    assert not any(map(str.isdigit, "".join(tokens)))
