"""Ways to make near copies of a text, in English and Japanese. All the wording is model-written.

Each takes a text, a `random.Random` and a language code.
"""

SYLLABLES = {
    "en": [start + end for start in "bdghklmnprstv" for end in ("an", "or")],
    "ja": [*"山川田中村木林森原野井本石松竹高小大上下西東北藤佐加"],
}
GREETINGS = {
    "en": ["Hi team,", "Hello,", "Dear support,", "Good morning,", "Hi, this is {name}."],
    "ja": [
        "お世話になっております。",
        "こんにちは。",
        "ご担当者様",
        "お疲れ様です。",
        "{name}と申します。",
    ],
}
PREFIXES = {
    "en": ["Re:", "Fwd:", "URGENT:", "Second request:", "[external]", "Following up again:"],
    "ja": ["Re:", "転送:", "【至急】", "【再送】", "[外部]", "再度のご連絡です。"],
}
SIGNATURES = {
    "en": [
        "Best regards,\n{name}\nSales manager, {company} Ltd\nTel {number}",
        "Thanks,\n{name}",
        "Sent from my phone",
        "--\n{name} | {company} Inc. | {number}",
    ],
    "ja": [
        "よろしくお願いいたします。\n株式会社{company} 営業部 {name}\n電話 {number}",
        "以上です。\n{name}",
        "スマートフォンから送信",
        "--\n{company}商事 {name} {number}",
    ],
}
FOOTERS = {
    "en": [
        "This message is meant only for the person to whom it is addressed, and may hold "
        "confidential information. If it reached you by mistake, please tell the sender and delete "
        "it. Think of the environment before you print it.",
        "This request was sent through the contact form on our site. We answer within two working "
        "days. Please do not reply to this address.",
    ],
    "ja": [
        "本メールには機密情報が含まれる場合があります。お心当たりのない方は、お手数ですが送信者に"
        "お知らせのうえ、削除してください。無断での転載や複製はお断りいたします。",
        "このお問い合わせはウェブサイトのフォームから送信されました。二営業日以内にご返信いたします。",
    ],
}
REPLIES = {
    "en": ["Any news on this?", "Still waiting.", "See below, thanks.", "Can someone take a look?"],
    "ja": [
        "その後いかがでしょうか。",
        "まだお返事がありません。",
        "下記をご確認ください。",
        "至急お願いします。",
    ],
}
QUOTE_HEADERS = {"en": "On 3 May {name} wrote:", "ja": "5月3日 {name}さんは書きました:"}


def _word(random, language):
    return "".join(random.choices(SYLLABLES[language], k=2)).title()


def _filled(template, random, language):
    name = f"{_word(random, language)} {_word(random, language)}"
    number = f"0{random.randrange(10**9):09}"
    return template.format(name=name, company=_word(random, language), number=number)


def _one_of(table, random, language):
    return _filled(random.choice(table[language]), random, language)


def ticket_number(text, random, language):
    return f"[#{random.randrange(10**6)}] {text} ref {random.getrandbits(32):08x}"


def name(text, random, language):
    return f"{_filled('{name}:', random, language)} {text}"


def prefix(text, random, language):
    return f"{_one_of(PREFIXES, random, language)} {text}"


def one_word(text, random, language):
    """A word is replaced, dropped or added. In Japanese, two characters stand for a word."""
    space = " " if language == "en" else ""
    words = text.split() if space else [text[at : at + 2] for at in range(0, len(text), 2)]
    at, (dropped, added) = random.randrange(len(words)), random.choice([(1, 1), (1, 0), (0, 1)])
    words[at : at + dropped] = [_word(random, language).lower()] * added
    return space.join(words) or text


def signature(text, random, language):
    return f"{text}\n\n{_one_of(SIGNATURES, random, language)}"


def reply(text, random, language):
    header = _filled(QUOTE_HEADERS[language], random, language)
    return f"{_one_of(REPLIES, random, language)}\n\n{header}\n> {text}"


def whole_mail(text, random, language):
    return signature(
        with_footer(ticket_number(text, random, language), random, language), random, language
    )


def with_footer(text, random, language):
    """A greeting and a long footer, which by themselves make no copy."""
    return f"{_one_of(GREETINGS, random, language)}\n{text}\n{_one_of(FOOTERS, random, language)}"


KINDS = [ticket_number, name, prefix, one_word, signature, reply, whole_mail]


def copied(texts, labels, kind, random, language, counts=(2, 3, 4, 5)):
    """Several copies of each text, shuffled: their texts, labels and the index of each original."""
    rows = [
        (kind(text, random, language), label, original)
        for original, (text, label) in enumerate(zip(texts, labels, strict=True))
        for _ in range(random.choice(counts))
    ]
    random.shuffle(rows)
    return tuple(map(list, zip(*rows, strict=True)))
