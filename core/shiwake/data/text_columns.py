"""Finds the text of a table: in a model's own columns, or by names and contents."""

import re
from collections.abc import Collection, Sequence

from shiwake._util.wording import listed
from shiwake.data import column_names as known
from shiwake.data.column_finder import ColumnFinder, as_options
from shiwake.data.column_names import normalize_name
from shiwake.errors import DataError

MUCH_LONGER = 1.5
UNREADABLE = "unreadable"
MAIL_COLUMNS = {"file", "number", "subject", "body", "sender", "date", "thread"}


def trained_texts(table: ColumnFinder, trained: Sequence[str]) -> list[str]:
    """The columns that a model was trained on: all of them, or none if the table has none."""
    found = {name: column for name in trained if (column := table.by_name(name, "text"))}
    absent = [name for name in trained if name not in found]
    if not (found and absent):
        return list(found.values())
    if is_plain_text(table.names):
        return []
    mapped = as_options("text", (found.get(name, "NAME") for name in trained))
    raise table.error(
        f"the model reads {listed(trained)}, and there is no column for {listed(absent)}",
        "text",
        f"Give {mapped}, with this table's own column for NAME, or rename that column. "
        f"To do without it, give only {as_options('text', found.values())}.",
    )


def is_plain_text(columns: Collection[str]) -> bool:
    """Whether they are those that lines of text, the files of a folder, or mail are read into."""
    own = set(columns) - {"label", UNREADABLE}
    return set(columns) == {"text"} or own in ({"file", "text"}, MAIL_COLUMNS)


def refuse_lone_subject(table: ColumnFinder, texts: Sequence[str], trained: Sequence[str]) -> None:
    if texts and all(map(_is_heading, texts)) and not all(map(_is_heading, trained)):
        raise table.error(
            f"the model reads {listed(trained)}, and {listed(texts)} looks like only a subject",
            "text",
            f"If it is the whole text, give {as_options('text', texts)}.",
        )


def format_stand_in(texts: Sequence[str], trained: Sequence[str]) -> str | None:
    """A note, if the text was read from other columns than a model's own."""
    if not (texts and trained) or [*map(normalize_name, texts)] == [*map(normalize_name, trained)]:
        return None
    return f"The model was trained on {listed(trained)}. Read {listed(texts)} instead."


def usual_texts(table: ColumnFinder) -> list[str]:
    """A column called "text" is used alone, and a body is joined to its subject."""
    if MAIL_COLUMNS.issubset(table.names):  # Even if the bodies are short or the subjects numbers.
        return table.among({"subject", "body"})
    if text := table.only(table.among(known.NAMED_TEXT), "text"):
        return [text]
    headings = _holding_text(table, known.HEADING)
    body = _usual_body(table, headings)
    if not body and (heading := table.only(headings, "text")):
        body = _body_under(table, heading)
        return [heading, body] if body else [heading]
    return [*(() if headings[1:] else headings), body] if body else []


def remaining_text(table: ColumnFinder) -> str:
    """With no usual name to go by: the only column that is left, or the only one of sentences."""
    left = [name for name in table.free if not known.has_role(name)]
    usable = [name for name in left if not table.contents(name).non_text]
    prose = _other_prose(table)
    if len(prose) == 1 and not _has(known.REMARK_WORD, prose[0]):
        return prose[0]
    if len(bodies := [name for name in prose if _has(known.BODY_WORD, name)]) == 1:
        return _unrivalled(table, bodies[0], [])
    if len(usable) == 1 and usable in (left, prose):
        return usable[0]
    if prose[1:]:
        raise _doubt(table, prose, [])
    for body in table.among(known.MAIN_BODY):
        if not prose and table.contents(body).non_text == "ids":  # Such as error codes.
            return body
    kinds = [(name, table.contents(name).non_text) for name in table.free]
    causes = [f"{name!r} holds {kind}" for name, kind in kinds if kind and not usable]
    problem = "; ".join(["cannot tell which column holds the text", *causes[:5]])
    raise table.error(problem, "text")


def _usual_body(table: ColumnFinder, headings: list[str]) -> str | None:
    bodies = _holding_text(table, known.MAIN_BODY | known.BODY)
    remarks = [name for name in bodies if _has(known.REMARK_WORD, name)]
    others = [name for name in bodies if name not in remarks]
    if len(others) == 1 and table.contents(others[0]).is_prose:
        # A comment that is shorter than the body is a remark on it.
        length = table.contents(others[0]).length
        bodies = others + [name for name in remarks if table.contents(name).length >= length]
    body = table.only(bodies, "text")
    return body and _unrivalled(table, body, headings)


def _unrivalled(table: ColumnFinder, body: str, headings: list[str]) -> str:
    """The body, unless what the columns hold makes another as likely."""
    contents, others = table.contents(body), _other_prose(table.without([body]))
    if _has(known.REMARK_WORD, body):
        rivals = [
            name
            for name in others
            if not _has(known.REMARK_WORD, name) or table.contents(name).length > contents.length
        ]
        if contents.is_mostly_empty:
            rivals = rivals or [x for x in headings if not table.contents(x).is_mostly_empty]
    else:
        rivals = [
            name
            for name in others
            if table.contents(name).length > MUCH_LONGER * contents.length
            and not (contents.is_prose and _has(known.REMARK_WORD, name))
        ]
    if rivals:
        raise _doubt(table, [*rivals, body], headings)
    return body


def _body_under(table: ColumnFinder, heading: str) -> str | None:
    """A column with no usual name that is longer than the subject, if its name suits a body."""
    length = table.contents(heading).length
    prose = _other_prose(table)
    bodies = [name for name in prose if _has(known.BODY_WORD, name)]
    if len(bodies) == 1:
        return _unrivalled(table, bodies[0], [heading])
    if longer := bodies or [name for name in prose if table.contents(name).length > length]:
        raise _doubt(table, [*longer, heading], [heading])
    return None


def _holding_text(table: ColumnFinder, names: Collection[str]) -> list[str]:
    """A column called "comments" may hold their number, and one called "review" a date."""
    return [name for name in table.among(names) if not table.contents(name).non_text]


def _other_prose(table: ColumnFinder) -> list[str]:
    """The columns of sentences whose names do not say that they are something else."""
    return [
        name
        for name in table.free
        if (known.NAMELESS.fullmatch(normalize_name(name)) or not known.has_role(name))
        and not _has(known.REPLY_WORD, name)
        and not known.CONTACT.fullmatch(normalize_name(name))
        and table.contents(name).is_prose
    ]


def _doubt(table: ColumnFinder, candidates: list[str], headings: list[str]) -> DataError:
    example = as_options("text", dict.fromkeys([*headings[:1], candidates[0]]))
    return table.error(
        f"{listed(candidates)} could each be the text",
        "text",
        f"For example: {example}. Leave out whatever is written after a row is sorted.",
    )


def _is_heading(name: str) -> bool:
    return normalize_name(name) in known.HEADING


def _has(word: re.Pattern[str], name: str) -> bool:
    return bool(word.search(normalize_name(name)))
