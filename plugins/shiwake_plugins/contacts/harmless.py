"""Tells dates, times, amounts, versions and codes from numbers that may identify someone."""

import re

MAX_CODE_DIGITS = 9
"""With more digits, a number that touches letters is masked even where IDs are not."""
MAX_AMOUNT_DIGITS = 12
LABEL_LENGTH = 24
"""How far from a number its label or its currency is looked for."""

_FLAGS = re.VERBOSE | re.ASCII
_YEAR, _MONTH, _DAY = r"(?:1[5-9]|20)\d\d", r"(?:1[0-2]|0?[1-9])", r"(?:3[01]|[12]\d|0?[1-9])"
_DATE = rf"""(?: {_YEAR}[-./]{_MONTH}[-./]{_DAY} | {_DAY}[-./]{_DAY}[-./]{_YEAR}
    | {_DAY}/{_DAY}/\d\d )"""
_CONTACT_LABEL = (
    r"(?:tel|fax|ph|phone|mob|mobile|cell|call|acct|account|card|iban|id|no|nr|ssn|contact)"
)
_CURRENCY_SIGN = r"[$¢£¥₠-⃀]"
_CURRENCY_CODE = r"(?:usd|eur|gbp|jpy|cny|krw|inr|chf|cad|aud)"

# These are certain whatever is beside them, so a number that follows is judged by itself.
_CERTAIN = rf"""(?<![a-z\d]) (?:
        (?<!\d[-./]) {_DATE} (?:-{_DATE})? (?![-./]?\d)
      | (?<!\d-) \d\d?:[0-5]\d (?::\d\d(?:\.\d{{1,9}})?)? (?:-\d\d?:\d\d|[ ]?[-+]\d\d:?[03]0)?
        (?!\d|-\d{{3}})
      | 0x[\da-f]{{1,16}}+ (?!\d)
      | (?!{_CONTACT_LABEL}\d)
        (?:(?:[a-z]{{1,3}}+\d{{1,%d}}+|[a-z]++\d{{1,6}}+)(?!\d)){{1,16}}+
        (?![-.(]?\d)
    )"""
_CERTAIN_WITH_IDS = re.compile(_CERTAIN % MAX_CODE_DIGITS, _FLAGS)
_CERTAIN_WITHOUT_IDS = re.compile(_CERTAIN % 6, _FLAGS)

_SMALL = re.compile(r"[1-9]\d?|", _FLAGS)
_FIGURE = re.compile(
    rf"""{_YEAR}
    | (?!\d{{3}}\.\d{{4}}$) (?=.{{,10}}$) (?:0|[1-9]\d*)\.\d{{1,6}} | \d\d\.\d\d  # A decimal.
    | (?=.*\.\d(?:\.|$)) (?:0|[1-9]\d{{,3}}) (?:\.\d{{1,6}}){{2,3}}  # A version.
    | (?:(?:1?\d?\d|2[0-5]\d)\.){{3}} [12]?\d?\d  # An IP address.
    """,
    _FLAGS,
)
_ROUND = re.compile(
    r"""[1-9](?:[. ]\d{3}){2} | [1-9]\d{,2}(?:[. ]\d{3})?[. ]000(?:[. ]000)?
    | \d{1,4}00[ ]?-[ ]?\d{1,4}00""",
    _FLAGS,
)
_ONE_AMOUNT = r"[1-9](?:\d{,2}(?:[. ]\d{3})+|\d*)(?:\.\d\d?)?"
_AMOUNT = re.compile(rf"\+?{_ONE_AMOUNT}(?:[ ]?-[ ]?{_ONE_AMOUNT})?", _FLAGS)
_CURRENCY_BEFORE = re.compile(rf"(?:{_CURRENCY_SIGN}|\b{_CURRENCY_CODE})[ ]?-?\Z", _FLAGS)
_CURRENCY_AFTER = re.compile(
    rf"""(?:,\d\d)?[ ]? (?: (?:{_CURRENCY_SIGN}|{_CURRENCY_CODE}\b)(?![ ]?\d)
    | [円元원]|ドル|(?:dollars|euros?|pounds|yen)\b )""",
    _FLAGS,
)
# "ー" has become a hyphen.
_CODE_LABEL = re.compile(
    r"""(?: \b(?:err|error|errno|hresult|sku|isbn|ean|upc|model|part|p/n|version|ver|build)
        (?:[ ](?:code|number|no))? | \b(?:product|item|jan)[ ]code | janコ-ド
      | エラ-(?:コ-ド|番号)? | [商製]品(?:コ-ド|番号) | [型品]番 | バ-ジョン
    ) [-_ :#.=は]{,3}\Z""",
    _FLAGS,
)
_ID_PREFIX = re.compile(r"(?<![a-z])[a-z]{1,3}[-_]?\Z", _FLAGS)
_LETTERS_BEFORE = re.compile(rf"(?<![a-z])(?!{_CONTACT_LABEL}[-_]?\Z)[a-z]+[-_]?\Z", _FLAGS)
_SHORT_GROUPS = re.compile(r"\d{1,6}(?:[-.]\d{1,6})+", _FLAGS)
_DIALLED = re.compile(
    r"[+(] | 0\d{1,4}[-. ]\d+[-. ] | 0\d{9,10}$ | \d{3}[-. ]\d{2,3}[-. ]\d{4}$", _FLAGS
)
_EXTENSION = re.compile(r"(?:x|ext\.?)[ ]?\d", _FLAGS)


def blank_harmless(text: str, *, ids: bool) -> str:
    """The text with NULs in place of its dates, times and codes."""
    certain = _CERTAIN_WITHOUT_IDS if ids else _CERTAIN_WITH_IDS
    return certain.sub(lambda match: "\0" * len(match[0]), text)


def is_harmless(text: str, start: int, end: int, digits: int, *, ids: bool) -> bool:
    """Whether the number at `text[start:end]`, which has so many digits, may stay.

    Args:
        ids: Whether to mask letters with digits, such as X12345678, unless named as a code.
    """
    number = text[start:end]
    before, after = text[max(start - LABEL_LENGTH, 0) : start], text[end : end + LABEL_LENGTH]
    if _are_figures(number) or (digits <= MAX_AMOUNT_DIGITS and _is_amount(number, before, after)):
        return True
    if ids and not (_CODE_LABEL.search(before) or "." in number or before.endswith("cve-")):
        # A member, order or passport number looks like any code, so only a word before it tells.
        before = _ID_PREFIX.sub("", before)
        if not _CODE_LABEL.search(before):
            return False
    return _is_code(number, digits, before, after)


def _are_figures(number: str) -> bool:
    """Whether it is years, decimals or versions, with at most small numbers among them."""
    parts = [part for part in re.split(r"[ ()-]+", number) if not _SMALL.fullmatch(part)]
    return bool(parts) and all(len(part) < 32 and _FIGURE.fullmatch(part) for part in parts)


def _is_amount(number: str, before: str, after: str) -> bool:
    if _ROUND.fullmatch(number):
        return True
    has_currency = _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(after)
    return bool(has_currency and _AMOUNT.fullmatch(number))


def _is_code(number: str, digits: int, before: str, after: str) -> bool:
    if " " in number or _DIALLED.match(number):
        return False
    if digits <= 13 and _CODE_LABEL.search(before):  # The length of an ISBN or a bar code.
        return True
    if digits > MAX_CODE_DIGITS:
        return False
    if number.isdigit():
        return "a" <= after[:1] <= "z" and not _EXTENSION.match(after)
    return bool(_SHORT_GROUPS.fullmatch(number) and _LETTERS_BEFORE.search(before))
