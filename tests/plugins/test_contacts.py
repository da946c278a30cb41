"""The `mask` normalizer. The addresses and numbers are made up, or reserved for examples."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

MASK = shiwake.Registry().find("normalizer", "mask").factory()
mask = MASK.normalize_text

DETAILS = {
    "xxemail": """
        sales@example.com | First.Last+tag@mail.example.co.jp | o'clock_9@example.org
        ｉｎｆｏ＠ｅｘａｍｐｌｅ．ｃｏｍ | in\u200bfo@exam\xadple.com | 09012345678@example.ne.jp
        café@bücher.example | почта@пример.рф | info@例え.jp | 営業@example.jp | "a b"@example.com
        info[at]example.com | info (AT) example (dot) com | info%40example.com | info @ example.com
        root@[192.0.2.1] | dots..@example.ne.jp
    """,
    "xxphone": """
        03-1234-5678 | 03ー1234ー5678 | ０３－１２３４－５６７８ | 03(1234)5678 | （03）1234‐5678
        09012345678 | 090 1234 5678 | +81 3-1234-5678 | +81 (0)3 1234 5678 | (+81) 90 1234 5678
        +819012345678 | (202) 555-0143 | 202.555.0143 | 1.202.555.0143 | 555-0143 | 555.0143
        202/555-0143 | [202] 555 0143
        01.99.00.12.34 | 01 99 00 12 34 | 030/123456 | 0120-12-1234 | 03-2019-2020 | 03・1234・5678
        ٠٣-١٢٣٤-٥٦٧٨ | ०३ १२३४ ५६७८ | 〇三ー一二三四ー五六七八 | 𝟎𝟑-𝟏𝟐𝟑𝟒-𝟓𝟔𝟕𝟖 | 03 - 1234 - 5678
        03-12\u200b34-56\u206078 | 03\xa01234\xa05678 | +44 20 7946\n0123 | ⓪③-①②③④-⑤⑥⑦⑧
    """,
    "xxcard": """
        4111111111111111 | 4111 1111 2019 2020 | 3782-822463-10005
        ４１１１１１１１１１１１１１１１
    """,
    "xxiban": """
        DE89370400440532013000 | GB82 WEST 1234 5698 7654 32 | be68 5390 0754 7034
        FR14 2004 1010 0505 0001 3M02 606 | NL91ABNA0417164300
    """,
    "xxnumber": "1234567 | １２３４５６７８ | 123456789012345678901234567890",
}
CASES = [
    (detail, token)
    for token, details in DETAILS.items()
    for detail in re.split(r" \| |\n +", details.strip())
]
KEPT = """
    123456 | 2024-01-15 | 15.01.2024 | 1/15/2024 | 2024/01/15 10:30:45 | 2024-01-15T10:30:45.123Z
    ２０２４－０１－１５ | 2024年1月15日 10時30分
    2024-01-15 - 2024-02-20 | 1990-1995 | 2019 2020 2021
    10:30-11:45 | 10.30-11.45 | 0900-1700 | 15 Jan 2024 10:30:45 +0900 | 01/15/24 10:30
    $1,234,567.89 | $1234567 | 1234567円 | 1.234.567,89 € | 12 345 678 EUR | 10 000 000 | 12345.67
    v1.2.3 | 10.0.19045.3693 | Chrome 120.0.6099.109 | 192.168.100.200 | Windows 10 10.0.19045
    0x80070005 | E404 | KB123456 | error E1234567 | linux-5.15.0-1045
    CVE-2021-44228 | SKU-1234567 | XR500-2000 | ERR_4031
    error code -2147024891 | エラーコード：80070005 | ISBN 978-4-00-000000-0 | error 8024402c
    @someone | react@18.2.0 | meet @ 5 | 3@100円 | 田中@営業部
"""


@pytest.mark.parametrize(("detail", "token"), CASES)
def test_a_detail_becomes_the_token_of_its_kind(detail, token):
    assert mask(detail) == token
    assert mask(f"Use {detail} from now.") == f"Use {token} from now."
    assert mask(f"連絡先は{detail}です。") == f"連絡先は {token} です。"
    assert MASK.find_contact_details(f"\u200b<{detail}>") == [(2, 2 + len(detail), token)]


@pytest.mark.parametrize("text", re.split(r" \| |\n +", KEPT.strip()))
def test_dates_amounts_versions_and_codes_stay(text):
    for each in (text, f"It was {text}, I think.", f"それは{text}です。".lower()):
        assert mask(each) == each


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<mailto:info@example.com?subject=Hi>", "<mailto: xxemail ?subject=Hi>"),
        ("a@example.com,b@example.org", "xxemail , xxemail"),
        ("ユーザーinfo@example.comまで", "ユーザー xxemail まで"),
        ("TEL03-1234-5678/FAX0312345679", "TEL xxphone /FAX xxphone"),
        ("202-555-0143x12", "xxphone x12"),
        ("5550143x12", "xxnumber x12"),
        ("Regards, Jan 0612345678", "Regards, Jan xxphone"),
        ("Whatsapp91234567", "Whatsapp xxnumber"),
        ("ref-123-45-6789", "ref- xxphone"),
        ("4111_1111_1111_1111", "xxcard"),
        ("020 7946\n0958", "xxphone"),
        ("2024-01-15 03-1234-5678 10:30", "2024-01-15 xxphone 10:30"),
        ("KB123456 555 0143", "KB123456 xxphone"),
        ("member X12345678, passport TK1234567", "member X xxnumber , passport TK xxnumber"),
        ("会員番号Ａ１２３４５６７です", "会員番号Ａ xxnumber です"),
        ("12345678Z or AB1234567C", "xxnumber Z or AB xxnumber C"),
        ("ORD-2024-0815 and MB-1234-5678", "ORD- xxphone and MB- xxphone"),
        ("2025550143 $50", "xxnumber $50"),
        ("error: 03-1234-5678", "error: xxphone"),
        ("acct12345678, ORD-12345678", "acct xxnumber , ORD- xxnumber"),
        ("DE00 1704 0044 0532 0130 00", "DE00 xxnumber"),
    ],
)
def test_details_among_other_things(text, expected):
    assert mask(text) == expected


@given(st.from_regex(r"0[1-9][0-9]{0,2}([- .ー])[0-9]{3,4}\1[0-9]{4}", fullmatch=True), st.text())
def test_no_phone_number_is_left_wherever_it_stands(number, text):
    assert number not in mask(f"{text}; {number}; {text}")


@given(st.text(st.sampled_from("0123456789０ -.()+@:/aｂあー\u200b\n\ud83d"), max_size=60))
def test_details_are_in_order_and_are_all_that_changes(text):
    expected, done = "", 0
    for start, end, token in MASK.find_contact_details(text):
        assert done <= start < end <= len(text)
        expected, done = expected + text[done:start] + token, end
    assert mask(text).replace(" ", "") == (expected + text[done:]).replace(" ", "")


@pytest.mark.parametrize("tokenizer", ["words", "nltk", "janome"])
def test_a_token_survives_tokenizers_and_stop_words(tokenizer):
    language = "ja" if tokenizer == "janome" else "en"
    model = shiwake.TextClassifier(
        tokenizer=tokenizer, normalizers=["mask", "stopwords"], language=language
    )
    examples = {token: detail for detail, token in CASES}
    tokens = model.analyze(",".join(examples.values()))
    assert [each for each in tokens if each != ","] == list(DETAILS)
