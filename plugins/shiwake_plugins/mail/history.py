"""Splitting a mail into what its sender wrote, and the earlier messages that it carries.

Every repeat in these patterns is bounded or possessive, so that they take linear time.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_FROM = (
    "From|Von|De|Da|Van|Från|Fra|Od|От|Kimden|Lähettäjä|差出人|送信者|送信元|发件人|寄件者|"
    "보낸 ?사람"
)
_SUBJECT = (
    "Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Emne|Temat|Тема|Konu|Aihe|"
    "件名|題名|主题|主旨|제목"
)
_OTHER = (
    "Sent|Date|To|Cc|CC|Reply-To|Gesendet|Datum|An|Envoyé|À|Enviado(?: el)?|Enviada em|Fecha|Para|"
    "Inviato|Data|A|Verzonden|Aan|Skickat|Till|Sendt|Til|Отправлено|Кому|送信日時|日時|日付|宛先|"
    "发送时间|收件人|보낸 날짜|받는 ?사람"
)
_COLON = r"\*?[ \xa0]?[:：]"
_LABEL = r"[^\W\d][^\n:：]{0,24}+[:：]"
_TIME = r"\d[:.：h]\d\d"
_LAST_FIELDS = rf"[^\n]{{0,200}}+(?:\r?\n(?-x:{_OTHER}){_COLON}[^\n]{{0,500}}+){{0,4}}+"

_QUOTED_LINES = re.compile(r"(?m)^[ \t]{0,3}+[>＞](?!From )[^\n]*+(?:\n[ \t]{0,3}+[>＞][^\n]*+)*+")
_INLINE_QUOTE = re.compile(r"[:：.!?。？！][ \u3000]{1,4}+[>＞]|[:：。][>＞]|\S  [>＞]")
_INLINE_OPENING = re.compile(r"(?:(?=.{0,100}?\d)(?:(?!  )[^.!?。]){1,100}?[:：] ?)?[>＞](?!From )")
_LOST_BLANK_LINE = re.compile(r"[^>＞\s] {2,}+(?=[^>＞])")
_FORWARD = re.compile(r"(?i)forward|weitergeleitet|transféré|reenviado|転送|转发|전달")
_FORWARD_SUBJECT = re.compile(
    r"(?i)(?:\s{0,9}+(?:[\[【][^\]】\n]{0,40}+[\]】]|(?:re|aw) ?[:：])){0,5}+"
    r"\s{0,9}+(?:fwd?|wg|tr|rv|enc|転送|转发) ?[:：]"
)
# A subject is joined to its body by one line break, and is seldom a sentence.
_ONLY_A_SUBJECT = re.compile(
    r"[^\n]{1,100}+(?<![.!?。！？,、])\n(?:(?i:fyi|(?:please )?see below|転送)[^\n]{0,12}+\s++)?"
    r"(?:_{9,80}+\s++)?"
)
_FIELD = re.compile(rf"(?:{_OTHER}|{_SUBJECT}){_COLON}")
_MAIL_FIELD = re.compile(rf"(?:{_SUBJECT}|Sent){_COLON}|{_TIME}")
_TITLES = (
    "original message|forwarded message|forwarded by [^\n-]{1,80}|reply message|元のメッセージ|"
    "オリジナル ?メッセージ|転送(?:された)?メッセージ|転送メール|ursprüngliche nachricht|"
    "weitergeleitete nachricht|message d'origine|message transféré|mensaje original|"
    "mensaje reenviado|原始邮件"
)
_HEADER = re.compile(
    rf"""(?=[-\dA-ZÀОК差送发寄보転])(?:
      (?P<title>--(?<!---)-{{0,40}}+[ ]?(?i-x:{_TITLES})[ ]?-{{2,40}}+
        | Begin[ ]forwarded[ ]message: | 転送されたメッセージ[:：])
    | (?P<fields>(?-x:{_FROM}){_COLON}
        (?s:(?:(?!From:).){{1,500}}?(?:{_SUBJECT}){_COLON}
          | (?:(?!From:).){{1,200}}?(?-x:{_OTHER}){_COLON}{_LAST_FIELDS}))
    | (?P<attribution>
        On[ ](?:\d|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)
          (?:(?![.!?][ ]On[ ])[^\n]|\n(?!\n)){{1,160}}?\swrote:
      | (?:20\d\d[年/-][ ]?\d\d?[月/-]|\d\d?月)[ ]?\d\d?[^\n。]{{0,100}}?
          (?:[>＞][ ]?[:：]|(?:のメール|のメッセージ|wrote)[:：]|書きました[:：。]?)))
    """,
    re.VERBOSE,
)
# Searching for these is far quicker, and most texts have none.
_HEADER_HINT = re.compile("[:：]|--|書きました")
_FOREIGN_FIELDS = re.compile(
    rf"(?m)^{_LABEL}[^\n@]{{0,100}}+@[^\n]{{1,100}}+\n{_LABEL}[^\n]{{0,80}}?{_TIME}[^\n]{{0,40}}+\n"
    rf"{_LABEL}[^\n]{{0,300}}+\n{_LABEL}(?=[^\n]{{0,300}}+\n\s{{0,9}}\S)"
)
_WROTE = "wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|писал|写道|작성"
_WROTE_HINT = re.compile(_WROTE)
_ATTRIBUTION_LINE = re.compile(
    rf"(?m)^(?=[^\n]{{0,200}}?{_TIME})(?=[^\n]{{0,200}}?(?:{_WROTE}))"
    rf"[^\n]{{1,200}}(?:[:：]|--)[ \r]*+$"
)
_ATTRIBUTION = re.compile(r"\d|@|wrote|writes|書きました|引用|より|さん|様")
_VISIBLE = re.compile(r"\S")
LONGEST_ATTRIBUTION, MOST_HEADERS = 200, 100


def split_messages(text: str) -> list[list[Span]]:
    """The spans of each message, without headers: the sender's own first, and quotations last.

    What was forwarded counts as part of the message that forwards it.
    """
    messages: list[list[Span]] = [[]]
    quotations: list[Span] = []
    done, forwarding = 0, _is_a_forward(text)
    for start, end in _quotations(text):
        forwarding = _add_unquoted(text, done, start, messages, forwarding=forwarding)
        quotations.append((start, end))
        done = end
    _add_unquoted(text, done, len(text), messages, forwarding=forwarding)
    if quotations and forwarding:
        return [sorted([*messages[0], *quotations]), *messages[1:]]
    return [*messages, quotations] if quotations else messages


def _is_a_forward(text: str) -> bool:
    """Whether its subject says so, or it has nothing but a subject before another's headers."""
    subject = _ONLY_A_SUBJECT.match(text)
    header = subject and _HEADER.match(text, subject.end())
    has_no_body = header and header.lastgroup != "attribution" and _is_header(header)
    return bool(has_no_body or _FORWARD_SUBJECT.match(text))


def _quotations(text: str) -> Iterator[Span]:
    """Quoted lines. Where the line breaks were lost, only two spaces can end a quotation."""
    if ">" not in text and "＞" not in text:
        return
    if "\n" in text.strip():
        yield from (match.span() for match in _QUOTED_LINES.finditer(text))
    elif opening := _INLINE_OPENING.match(text):
        if blank := _LOST_BLANK_LINE.search(text, opening.end()):
            yield 0, blank.end()
    elif inline := _INLINE_QUOTE.search(text):
        yield inline.start() + 1, len(text)


def _add_unquoted(
    text: str, start: int, end: int, messages: list[list[Span]], *, forwarding: bool
) -> bool:
    """Add this span to the last message, or to a new one after each header of a reply.

    Returns whether what follows is being forwarded.
    """
    for header in _headers(text, start, end):
        if header.start() < start:
            continue
        if _VISIBLE.search(text, start, header.start()):
            messages[-1].append((start, header.start()))
        if header.lastgroup == "title" and _FORWARD.search(header[0]):
            forwarding = True
        if not forwarding and messages[-1] and _VISIBLE.search(text, header.end(), end):
            messages.append([])
        start = header.end()
    if end < len(text):
        end = _before_attribution(text, start, end)
    if start < end:
        messages[-1].append((start, end))
    return forwarding


def _headers(text: str, start: int, end: int) -> list[re.Match[str]]:
    if not _HEADER_HINT.search(text, start, end):
        return []
    found = [each for each in _HEADER.finditer(text, start, end) if _is_header(each)]
    if text.find("@", start, end) >= 0:
        found += _FOREIGN_FIELDS.finditer(text, start, end)
    if _WROTE_HINT.search(text, start, end):
        # Where a narrower pattern knows the line, the sender's own words may share it.
        known = {text.rfind("\n", 0, each.end()) + 1 for each in found[:MOST_HEADERS]}
        lines = _ATTRIBUTION_LINE.finditer(text, start, end)
        found += (line for line in lines if line.start() not in known or line[0].endswith("--"))
    return sorted(found, key=re.Match.start)


def _is_header(match: re.Match[str]) -> bool:
    """Whether it is no prose, as "On Monday you wrote:" and "From: Tokyo To: Osaka" are."""
    if match.lastgroup == "attribution":
        return any(map(str.isdigit, match[0])) or "@" in match[0]
    is_mail = len(_FIELD.findall(match[0])) > 1 and _MAIL_FIELD.search(match[0])
    return bool(match.lastgroup == "title" or "@" in match[0] or is_mail)


def _before_attribution(text: str, start: int, end: int) -> int:
    """Where the line starts that says, in any language, who wrote the quotation at `end`."""
    first = max(start, end - LONGEST_ATTRIBUTION)
    before = text[first:end].rstrip()
    _, newline, line = before.rpartition("\n")
    whole_line = newline or (first == start and text[end - 1 : end] == "\n")
    if whole_line and line.endswith((":", "：")) and _ATTRIBUTION.search(line):
        return first + len(before) - len(line)
    return end
