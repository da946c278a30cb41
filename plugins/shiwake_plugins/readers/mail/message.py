"""The subject, body, sender and date of one message."""

import binascii
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import collapse_rfc2231_value, parsedate_to_datetime
from functools import reduce
from typing import cast

from shiwake_plugins.readers.mail.alternatives import fuller_text
from shiwake_plugins.readers.mail.charsets import decode_header, decode_text
from shiwake_plugins.readers.mail.flowed import unwrap_flowed
from shiwake_plugins.readers.unreadable import UNREADABLE

EMPTY_MESSAGE = {"subject": "", "body": "", "sender": "", "date": ""}
FORWARD_LINE = "---------- Forwarded message ----------"
FORWARD_HEADERS = ("From", "Date", "Subject", "To")
ENCRYPTED = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
LONGEST_CONTENT_HEADER = 2_000

_TITLE = re.compile(r"<title>[^<]*+</title>", re.IGNORECASE)
_ENCODED_PART = re.compile(r"(?im)^Content-Transfer-Encoding: ?base64")
"""In a body, the sign of a part that a broken header or boundary left undecoded."""
_META_CHARSET = re.compile(rb"<meta[^<>]{0,200}?charset=[\"']?([\w-]++)", re.IGNORECASE)


class _Policy(Compat32):
    """Compat32 is much quicker than the newer policies, and more lenient."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if name.lower().startswith("content-"):
            # The parser takes quadratic time over parameters, and minds a space after "base64".
            value = value[:LONGEST_CONTENT_HEADER].strip(" \t\r\n;")
        return name, value


_PARSER = BytesParser(policy=_Policy())


@dataclass(frozen=True)
class MessageParser:
    """`encoding` is for text that declares none."""

    visible_text: Callable[[str], str]
    encoding: str | None = None

    def parse(self, data: bytes) -> dict[str, str]:
        """A message that cannot be read has the reason among its values."""
        values = dict(EMPTY_MESSAGE)
        try:
            message = _PARSER.parsebytes(data)
            if not message.keys() and b"\0" in data:
                return values | {UNREADABLE: "it is not a mail message"}
            values["subject"] = self._header(message, "Subject")
            values["sender"] = self._header(message, "From")
            values["date"] = _iso_date(self._header(message, "Date"))
            if message.get_content_type() in ENCRYPTED:
                return values | {UNREADABLE: "it is encrypted"}
            if (body := self._text(message)).startswith("-----BEGIN PGP MESSAGE"):
                return values | {UNREADABLE: "it is encrypted"}
            if message.defects and _ENCODED_PART.search(body):
                return values | {UNREADABLE: "it is damaged"}
            values["body"] = body
        except Exception:  # The parser fails in many ways, such as on parts nested too deeply.
            values[UNREADABLE] = "it is damaged"
        return values

    def _header(self, message: Message, name: str) -> str:
        value = next((text for key, text in message.raw_items() if key.title() == name), "")
        if value.isascii() and value.isprintable() and "=?" not in value:
            return str(value.strip())
        charset = next(filter(None, message.get_charsets()), self.encoding)
        return decode_header(value.encode("ascii", "surrogateescape"), charset)

    def _text(self, part: Message) -> str:
        kind = part.get_content_type()
        if not part.is_multipart():
            # A multipart whose boundary never comes is left whole by the parser.
            is_text = kind in ("text/plain", "text/html", "text/enriched") or "multipart/" in kind
            return self._leaf_text(part) if is_text else ""
        children = cast(list[Message], part.get_payload())
        if kind in ("message/rfc822", "message/global"):
            return self._forwarded(part, children[0])
        if kind == "multipart/alternative":
            return self._alternative(children)
        if kind.startswith("message/"):  # Such as a delivery status, which is only headers.
            return ""
        return "\n\n".join(filter(None, (self._text(x) for x in children if not _is_file(x))))

    def _alternative(self, parts: list[Message]) -> str:
        ordered = sorted(parts, key=lambda x: x.get_content_type() != "text/plain")
        # Enriched text is read with its markup, so it is only a last resort.
        usual = (x for x in ordered if x.get_content_type() != "text/enriched")
        if texts := list(filter(None, map(self._text, usual))):
            return reduce(fuller_text, texts)
        return next((self._text(x) for x in parts if x.get_content_type() == "text/enriched"), "")

    def _forwarded(self, part: Message, message: Message) -> str:
        """As mail programs write a forward inline."""
        if not message.keys() and str(part["Content-Transfer-Encoding"]).lower() == "base64":
            message = _PARSER.parsebytes(binascii.a2b_base64(f"{message.get_payload()}=="))
        headers = [f"{x}: {value}" for x in FORWARD_HEADERS if (value := self._header(message, x))]
        return "\n".join([FORWARD_LINE, *headers, "", self._text(message)]).rstrip()

    def _leaf_text(self, part: Message) -> str:
        data = cast(bytes, part.get_payload(decode=True))
        charset, is_html = part.get_content_charset(), part.get_content_subtype() == "html"
        if is_html and not charset and (meta := _META_CHARSET.search(data)):
            charset = meta[1].decode()
        text = decode_text(data, charset or self.encoding).replace("\r\n", "\n")
        if is_html:
            text = self.visible_text(_TITLE.sub("", text))
        elif _parameter(part, "format") == "flowed":
            text = unwrap_flowed(text, delete_space=_parameter(part, "delsp") == "yes")
        return text.rstrip().lstrip("\n")


def _is_file(part: Message) -> bool:
    """Whether it is an attachment, other than a forwarded message."""
    is_attached = part.get_content_disposition() == "attachment"
    return is_attached and part.get_content_maintype() != "message"


def _parameter(part: Message, name: str) -> str:
    return collapse_rfc2231_value(part.get_param(name, "")).lower()


def _iso_date(header: str) -> str:
    try:
        date = parsedate_to_datetime(header)
    except ValueError, OverflowError:
        return ""
    return date.replace(tzinfo=date.tzinfo or UTC).isoformat()
