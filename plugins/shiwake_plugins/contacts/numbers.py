"""Finds IBANs, and phone, card and other long numbers, in plainly spelled text."""

import re
from collections.abc import Iterator

from shiwake_plugins.contacts.candidates import MIN_DIGITS
from shiwake_plugins.contacts.harmless import blank_harmless, is_harmless

IBAN_LENGTHS = range(15, 35)
CARD_LENGTHS = range(13, 20)
PHONE_LENGTHS = range(MIN_DIGITS, 16)

_IBAN = re.compile(r"[a-z]{2}\d\d(?:[ -]?[a-z\d]{4}){2,7}+(?:[ -]?[a-z\d]{1,3})?", re.ASCII)
_WORD = re.compile(r"[a-z\d]+", re.ASCII)
_SEPARATOR = r"(?: [ ]?-(?:[ ]|\r?\n)? | \. | [ .-]?\( | \)(?:[ ]?-[ ]?|[ .]|\r?\n)? | [ ]{1,2} )"
# A line break, a slash or a spaced dot divides only what starts as a phone number does.
_NUMBER = re.compile(
    rf"""(?=[\d(\[+]) (?:
        \(?\+[ ]?\(?\d++ (?: (?:{_SEPARATOR}|[ ]?[/.][ ]?|\r?\n) \d++ )*+
      | \(?0\d{{1,4}}+\)?[ ]?/[ ]?\d++ (?:{_SEPARATOR}\d++)*+
      | (?:\d{{3}}/|\[\d{{3}}][ ]?) \d{{3}}[-. ]\d{{4}}(?!\d)
      | \d{{4}}(?:[_/\t]\d{{4}}){{3}}(?!\d) | \d{{3,5}}+[ -]\d{{3,4}}+\r?\n\d{{4}}(?!\d)
      | (?:\((?=\d{{1,5}}\)))? \d++ (?:{_SEPARATOR}\d++)*+
    )""",
    re.VERBOSE | re.ASCII,
)
_NOT_DIGITS = re.compile(r"\D+", re.ASCII)


def find_ibans(text: str) -> Iterator[tuple[int, int, str]]:
    """Those whose check digits are right. The digits of any other are masked as a number."""
    done = 0
    while match := _IBAN.search(text, done):
        start, done = match.start(), match.start() + 1
        # The pattern may have taken the next words for groups.
        ends = [word.end() for word in _WORD.finditer(text, *match.span())]
        if end := next((end for end in reversed(ends) if _is_iban(text[start:end])), None):
            yield start, end, "iban"
            done = end


def _is_iban(text: str) -> bool:
    """The check of ISO 13616."""
    compact = text.replace(" ", "").replace("-", "")
    if len(compact) not in IBAN_LENGTHS or not re.search(rf"\d{{{MIN_DIGITS}}}", compact):
        return False
    return int("".join([str(int(each, 36)) for each in compact[4:] + compact[:4]])) % 97 == 1


def find_numbers(text: str, *, ids: bool) -> Iterator[tuple[int, int, str]]:
    for match in _NUMBER.finditer(blank_harmless(text, ids=ids)):
        number, (start, end) = match[0], match.span()
        if len(number) < MIN_DIGITS or len(digits := _NOT_DIGITS.sub("", number)) < MIN_DIGITS:
            continue
        if not is_harmless(text, start, end, len(digits), ids=ids):
            yield start, end, _kind(number, digits)


def _kind(number: str, digits: str) -> str:
    """It goes by the shape, so that a mistyped card number is still one."""
    if "+" in number:
        return "phone"
    if len(digits) in CARD_LENGTHS and digits[0] in "23456":
        return "card"
    is_dialled = number != digits or (digits[0] == "0" and len(digits) > MIN_DIGITS + 1)
    return "phone" if is_dialled and len(digits) in PHONE_LENGTHS else "number"
