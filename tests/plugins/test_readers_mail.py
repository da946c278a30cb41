"""Mail as .eml files, mbox files and Maildir. The standard library writes the well-formed ones."""

import base64
import gzip
import io
import mailbox
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

JAPANESE = "荷物がまだ届きません。至急ご確認をお願いします。"
WINDOWS_JIS = b"\x1b$B\x2d\x21\x7c\x62\x36\x36\x1b(I\x31\x1b(B"


def message(body="Where is it?", subject="Late", charset="utf-8", cte=None, **headers):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.com", "b@example.com", subject
    for name, value in headers.items():
        mail[name.replace("_", "-")] = value
    mail.set_content(body, charset=charset, cte=cte)
    return mail


def as_mbox(*messages):
    envelope = b"From a@example.com Wed Apr  1 09:30:00 2026\n"
    return b"".join(envelope + bytes(each) + b"\n" for each in messages)


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    path = tmp_path_factory.mktemp("mail") / "one.eml"

    def parse(mail):
        path.write_bytes(bytes(mail))
        [row] = shiwake.read(path, labelled=False, text_column="body").rows
        return row

    return parse


@pytest.fixture
def folder(tmp_path):
    def fill(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(bytes(content))
        return tmp_path

    return fill


def test_the_columns_of_a_message(parse):
    row = parse(message(subject=JAPANESE * 3, Date="1 Apr 2026 09:30 +0900", Message_ID="<1@x>"))
    assert row.pop("file").endswith("one.eml")
    assert row == {
        "number": 1,
        "subject": JAPANESE * 3,
        "body": "Where is it?",
        "sender": "a@example.com",
        "date": "2026-04-01T09:30:00+09:00",
        "thread": "1@x",
    }


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-2022-jp", "shift_jis", "euc-jp"])
def test_transfer_encodings_and_charsets(parse, charset, cte):
    assert parse(message(JAPANESE, charset=charset, cte=cte))["body"] == JAPANESE


@pytest.mark.parametrize("declared", ["", "us-ascii", "utf-8", "iso-8859-1", "iso-2022-jp", "x-no"])
@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (JAPANESE, "utf-8"),
        (JAPANESE, "cp932"),
        (JAPANESE, "euc-jp"),
        (JAPANESE, "iso-2022-jp"),
        ("Die Größe stimmt nicht, bitte prüfen Sie die Rechnung über 5 €", "cp1252"),
    ],
)
def test_a_wrong_or_missing_charset(parse, declared, text, codec):
    data = text.encode(codec)
    row = parse(
        b"Subject: %b\nContent-Type: text/plain; charset=%b\n\n%b" % (data, declared.encode(), data)
    )
    assert (row["subject"], row["body"]) == (text, text)


def test_untidy_and_endless_content_headers(parse):
    headers = b'Content-Transfer-Encoding: Base64 \nContent-Type: text/plain; a="' + b";" * 10**6
    assert parse(headers + b"\n\nTGF0ZQ==")["body"] == "Late"


def test_what_windows_adds_to_japanese_charsets(parse):
    subject = b"=?ISO-2022-JP?B?%b?=" % base64.b64encode(WINDOWS_JIS)
    row = parse(b"Subject: %b\n\n%b \x0e\x32\x0f" % (subject, WINDOWS_JIS))
    assert (row["subject"], row["body"]) == ("①髙橋ｱ", "①髙橋ｱ ｲ")
    row = parse(b"Content-Type: text/plain; charset=Shift_JIS\n\n" + "①髙橋".encode("cp932"))
    assert row["body"] == "①髙橋"


@pytest.mark.parametrize(
    ("header", "text"),
    [
        (b"=?utf-8?q?caf=C3?=\r\n =?UTF-8?Q?=A9_noir?=", "café noir"),
        (b"Re: =?utf-8?b?Y2Fmw6k?= and =?iso-8859-1*fr?q?th=E9?=", "Re: café and thé"),
        (b"=?utf-8?q?a?= =?iso-8859-1?q?=E9?=", "aé"),
        (b"two\r\n\tlines", "two lines"),
    ],
)
def test_encoded_headers(parse, header, text):
    assert parse(b"SUBJECT: %b\r\n\r\nx" % header)["subject"] == text


@pytest.mark.parametrize(("plain", "body"), [("*rich*", "*rich*"), (" ", "rich")])
def test_the_plain_part_or_else_the_html_and_never_an_attachment(parse, plain, body):
    mail = message(plain)
    mail.add_alternative("<p>rich</p>", subtype="html")
    mail.add_attachment("a log", filename="log.txt")
    mail.add_attachment(b"\x89PNG", "image", "png", disposition="inline")
    assert parse(mail)["body"] == body


ORDER = "Your order has left our warehouse, and the courier will bring it on Friday."
NOTICE = " ".join(["This message is confidential, and is meant only for its addressee."] * 20)
LINK = "https://example.com/view?id=" + "a1" * 200


def alternatives(plain, page, subtype="html"):
    mail = message(plain)
    mail.add_alternative(page, subtype=subtype)
    return mail


@pytest.mark.parametrize(
    ("stub", "shown"),
    [
        ("This message requires an HTML viewer.", ORDER),
        ("This message requires an HTML viewer.", "Refund, please"),
        ("Bitte öffnen Sie diese Nachricht im Browser.", JAPANESE),
        ("このメールはHTML形式です。表示されない場合はブラウザでご確認ください。", JAPANESE),
        ("Это письмо можно прочитать только в браузере.", "Где моя посылка?"),
        (f"View this mail in your browser: {LINK}", ORDER),
        ("View this mail in your browser", f"View this mail in your browser {ORDER}"),
        (f"Please turn on HTML. {NOTICE}", f"{ORDER} {NOTICE}"),
        (ORDER[:20], ORDER),
    ],
    ids=range(9),
)
def test_a_plain_part_that_lacks_the_message_gives_way_to_the_html(parse, stub, shown):
    mail = alternatives(stub, f"<p>{shown}</p>")
    assert parse(mail)["body"] == shown
    mail.get_payload()[1].add_related(b"\x89PNG", "image", "png")
    assert parse(mail)["body"] == shown


@pytest.mark.parametrize(
    ("plain", "page", "subtype"),
    [
        ("Thanks!", "<p>Thanks</p>", "html"),
        (f"NEWS\n====\n_{ORDER}_ <{LINK}>", f"<h1>News</h1><a href='{LINK}'>{ORDER}</a>", "html"),
        (f"{JAPANESE[:5]}\n{JAPANESE[5:]}", f"<p>{JAPANESE}</p>", "html"),
        (f"See\n{LINK}", f"See {LINK}", "html"),
        (ORDER, "<img src='order.png'>", "html"),
        (NOTICE, "<img src='order.png'> Unsubscribe from these updates", "html"),
        ("Late", "<bold><fontfamily><param>Helvetica</param>Late</fontfamily></bold>", "enriched"),
    ],
    ids=range(7),
)
def test_a_plain_part_that_has_the_message_is_kept(parse, plain, page, subtype):
    assert parse(alternatives(plain, page, subtype))["body"] == plain


def test_html_keeps_its_lines_and_marks_its_quotes(parse):
    page = (
        "<title>T</title><style>p{}</style><div>Still\nlate &amp; <b>lo</b>st</div><div><br></div>"
        "You wrote:<BLOCKQUOTE type=cite>Sent<br>today<blockquote>When?</blockquote></blockquote>"
        "<pre>a\nb</pre>"
    )
    row = parse(b"Content-Type: text/html\n\n" + page.encode())
    assert row["body"] == "Still late & lost\n\nYou wrote:\n> Sent\n> today\n> When?\n>\na\nb"


@pytest.mark.parametrize(("delsp", "space"), [("no", " "), ("Yes", "")])
def test_flowed_text_is_unwrapped(parse, delsp, space):
    text = "one \ntwo\n From me\n> three \n> four \n-- \nme"
    row = parse(f"Content-Type: text/plain; format=Flowed; delsp={delsp}\n\n{text}".encode())
    assert row["body"] == f"one{space}two\nFrom me\n> three{space}four{space}\n-- \nme"


def test_an_attached_message_is_read_as_a_forward(parse):
    mail, inner = message("See below"), message(JAPANESE, "配送", charset="iso-2022-jp")
    mail.add_attachment(inner)
    forward = (
        "---------- Forwarded message ----------\n"
        f"From: a@example.com\nSubject: 配送\nTo: b@example.com\n\n{JAPANESE}"
    )
    assert parse(mail)["body"] == f"See below\n\n{forward}"
    headers = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert parse(headers + base64.encodebytes(bytes(inner)))["body"] == forward


@given(st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" \n")))
def test_any_body_comes_back(parse, text):
    assert parse(message(f"a{text}z", cte="base64"))["body"] == f"a{text}z"


@given(st.integers(0, 400), st.integers(0, 40), st.binary(max_size=20))
def test_any_damage_leaves_a_row_that_can_be_written(parse, start, length, noise):
    mail = message(JAPANESE, "配送", charset="iso-2022-jp", Date="1 Apr 2026 09:30 +0900")
    mail.add_alternative("<p>rich</p>", subtype="html")
    mail.set_boundary("b")
    row = parse(bytes(mail)[:start] + noise + bytes(mail)[start + length :])
    assert all(row[name].encode().decode() == row[name] for name in ("subject", "body", "sender"))


@pytest.mark.parametrize("name", ["in.mbox", "Inbox", "in.txt", "in.mbox.gz", "-"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_an_mbox_under_any_name(tmp_path, monkeypatch, name, ending):
    bodies = ["one\n\nFrom here on\nNote: two", JAPANESE]
    box = mailbox.mbox(tmp_path / "made")
    for body in bodies:
        box.add(message(body))
    box.close()
    content = (tmp_path / "made").read_bytes().replace(b"\n", ending)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    data = shiwake.read(name, labelled="optional")
    assert data.texts == [f"Late\n{body}" for body in bodies]
    assert (data.row_numbers, data.labels) == ([1, 2], [None, None])


def test_an_unescaped_sentence_does_not_split_a_message(folder):
    body = "one\n\nFrom Monday at 10:30 on\nNote: two"
    path = folder({"a.mbox": as_mbox(message(body))})
    assert shiwake.read(path / "a.mbox").texts == [f"Late\n{body}"]


def test_a_damaged_message_does_not_stop_the_others(folder):
    nested = b"Content-Type: message/rfc822\n\n" * 2000
    secret = b"Content-Type: application/pkcs7-mime\n\nAAAA\n"
    path = folder({"a.mbox": as_mbox(message(), nested, b"\0\1\2\n", secret, message())})
    rows = shiwake.read(path / "a.mbox", labelled=False).rows
    reasons = [None, "it is damaged", "it is not a mail message", "it is encrypted", None]
    assert [row.get("unreadable") for row in rows] == reasons
    data = shiwake.read(path / "a.mbox")
    assert data.row_numbers == [1, 5]
    assert "Left out 1 message, because it is encrypted (4)." in data.notes


def test_each_mbox_that_is_named_is_a_class(folder):
    box = as_mbox(message())
    path = folder(
        {"Billing.mbox": box, "配送": box, "a.b.mbox.gz": gzip.compress(box), "X.mbox/mbox": box}
    )
    names = ["Billing.mbox", "配送", "a.b.mbox.gz", "X.mbox", "X.mbox/mbox"]
    assert shiwake.read(*(path / x for x in names)).labels == ["Billing", "配送", "a.b", "X", "X"]


def test_thunderbird_and_apple_mail_folders(folder):
    box, moved = as_mbox(message()), as_mbox(message(X_Mozilla_Status="0009"))
    files = {"Bills": box + moved + box, "Bills.sbd/Old": box, "Empty": b"", "Post.mbox/mbox": box}
    clutter = ["Bills.msf", "Empty.msf", "msgFilterRules.dat", "Post.mbox/table_of_contents"]
    data = shiwake.read(folder(files | dict.fromkeys(clutter, b"index")))
    assert [(row["label"], row["file"], row["number"]) for row in data.rows] == [
        ("Bills", "Bills", 1),
        ("Bills", "Bills", 2),
        ("Bills", "Bills.sbd/Old", 1),
        ("Post", "Post.mbox/mbox", 1),
    ]
    assert data.notes[1:] == []


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["Bills", "Drafts", "Junk", "Sent Items", "Trash", "ごみ箱"], ["Bills", "Junk"]),
        (["Inbox", "Trash"], ["Inbox", "Trash"]),
    ],
)
def test_a_mail_programs_own_mailboxes_are_no_classes_beside_others(folder, names, classes):
    path = folder(dict.fromkeys(names, as_mbox(message())))
    data = shiwake.read(path)
    assert data.labels == classes
    assert any("own 'Trash'" in note for note in data.notes) == ("Trash" not in classes)
    assert len(shiwake.read(path, labelled=False)) == len(names)


def test_a_maildir_and_its_folders(tmp_path):
    inbox = mailbox.Maildir(tmp_path / "mail")
    inbox.add(message("unsorted"))
    with pytest.raises(shiwake.DataError, match="there are no labels"):
        shiwake.read(tmp_path / "mail")
    for name in ["Billing", "Billing.Refunds", "INBOX.&kU2QAQ-"]:
        inbox.add_folder(name).add(message(name))
    for name in ["tmp/1", "dovecot-uidlist", ".Billing/cur/2:2,ST"]:
        (tmp_path / "mail" / name).write_bytes(bytes(message("other")))
    assert shiwake.read(tmp_path / "mail").labels == ["Billing", "Billing", "配送"]
    assert len(shiwake.read(tmp_path / "mail", labelled=False)) == 5


def test_maildirs_that_lost_their_empty_folders(folder):
    path = folder({"mail/a/new/1": message(), "mail/b/cur/2": message(), "cars/new/1": b"shiny"})
    assert shiwake.read(path / "mail").labels == ["a", "b"]
    assert "label" not in shiwake.read(path / "mail/a", labelled=False).columns
    assert shiwake.read(path / "cars").labels == ["new"]


def test_other_documents_beside_mail_are_bodies(folder):
    data = shiwake.read(folder({"a/1.txt": b"a note", "b/2.eml": message(), "b/3.": message()}))
    assert data.texts == ["a note", "Late\nWhere is it?", "Late\nWhere is it?"]


@given(st.permutations(range(5)), st.booleans())
def test_threads_are_found_in_any_order(tmp_path_factory, order, in_one_file):
    mails = [
        message(subject="0", Message_ID="<a@x>"),
        message(subject="1", Message_ID="<b@x>", In_Reply_To="<a@x>"),
        message(subject="2", Message_ID="<c@x>", In_Reply_To="<b@x> (from <me@x>)"),
        message(subject="3", Message_ID="<e@x>", References="<c@x> <absent@x>"),
        message(subject="4", Message_ID="<f@x>"),
    ]
    path = tmp_path_factory.mktemp("threads")
    for position, index in enumerate(order):
        with (path / ("all.mbox" if in_one_file else f"{position}.mbox")).open("ab") as file:
            file.write(as_mbox(mails[index]))
    data = shiwake.read(
        path / "all.mbox" if in_one_file else path, labelled=False, text_column="body"
    )
    threads = {row["subject"]: row["thread"] for row in data.rows}
    assert threads == dict.fromkeys("0123", "a@x") | {"4": "f@x"}


def test_a_part_that_a_broken_boundary_left_encoded_is_not_taken_for_text(parse):
    row = parse(
        b"Content-Type: multipart/mixed; boundary=one\n\n--other\n"
        b"Content-Transfer-Encoding: base64\n\nTXkgY2FyZCB3YXMgc3RvbGVu\n--other--\n"
    )
    assert (row["body"], row["unreadable"]) == ("", "it is damaged")


def test_apple_mails_files_are_messages_alone_and_in_a_folder(tmp_path):
    mail = b"From: a@example.com\nSubject: Help\n\nMy card was stolen\n"
    (tmp_path / "1.emlx").write_bytes(b"%-10d\n%s<plist><dict/></plist>" % (len(mail), mail))
    for path in (tmp_path / "1.emlx", tmp_path):
        assert shiwake.read(path, labelled=False).texts == ["Help\nMy card was stolen"]
