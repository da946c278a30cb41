"""What the page can ask. Each public method is a route, and its parameters are the body's keys.

A row is named by the key of its text, so a page that was opened before a restart stays right.
"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from pydantic import Field

from shiwake._util.wording import shortened
from shiwake.errors import DataError
from shiwake.labelling.session.finding import Finder
from shiwake.labelling.session.results import trained_model, write_rows
from shiwake.labelling.session.session import Session

LONGEST_TEXT, LONGEST_EXCERPT = 20_000, 400
MOST_SHOWN, EXAMPLES = 200, 5

type Json = dict[str, Any]
type NotEmpty = Annotated[list[str], Field(min_length=1)]
type Asked = Literal["model", "random", "list", "review"]


class Api:
    def __init__(self, session: Session) -> None:
        self._session, self._finder = session, Finder(session)

    def status(self) -> Json:
        session, model = self._session, self._session.background
        with session.lock:
            last = session.answers.in_force[-1:]
            return {
                "data": session.file.header["data"],
                "file": session.file.path.name,
                "version": session.version,
                "rows": len(session.rows),
                "labelled": len(session.labels),
                "labels": [
                    {"name": name, "rows": rows, "about": session.descriptions.get(name, [])}
                    for name, rows in session.label_counts().items()
                ],
                "multilabel": session.multilabel,
                "last_entry": last[0]["id"] if last else None,
                "learning": model.guided != session.version,
                "measuring": model.measured != session.version,
                "failure": model.failure,
                "progress": model.progress,
            }

    def next(self) -> Json:
        """The status, with the `row` to ask, which is None once every row is done."""
        with self._session.lock:
            if (found := self._session.next_row()) is None:
                return self.status() | {"row": None}
            row, is_random = found
            question = self._question(row, "random" if is_random else "model")
            return self.status() | {"row": question}

    def row(self, row: str) -> Json:
        with self._session.lock:
            return self._question(self._rows([row])[0], "list")

    def answer(self, rows: NotEmpty, labels: NotEmpty, asked: Asked) -> Json:
        with self._session.lock:
            self._session.label(self._rows(rows), labels, asked)
            return self.next()

    def skip(self, rows: NotEmpty, asked: Asked) -> Json:
        with self._session.lock:
            self._session.skip(self._rows(rows), asked)
            return self.next()

    def rename(self, label: str, to: str) -> Json:
        with self._session.lock:
            self._session.rename(label, to)
            return self.next()

    def undo(self, entry: str) -> Json:
        """If the entry was a single answer, its row is the one to ask."""
        session = self._session
        with session.lock:
            undone = session.undo(entry)
            if undone and undone.get("asked") in ("model", "random"):
                for row in session.rows.of_texts(undone["texts"]):
                    return self.status() | {"row": self._question(row, undone["asked"])}
            return self.next()

    def texts(self, rows: Annotated[list[str], Field(max_length=MOST_SHOWN)]) -> Json:
        with self._session.lock:
            return {"rows": [self._shown(row, LONGEST_EXCERPT) for row in self._rows(rows)]}

    def search(self, query: Annotated[str, Field(max_length=1_000)]) -> Json:
        return self._listing(self._finder.search(query))

    def neighbours(self, row: str) -> Json:
        return self._listing(self._finder.neighbours(self._rows([row])[0]))

    def labelled(self, label: str | None = None) -> Json:
        """The rows that have a label, or that one, the latest answer first."""
        with self._session.lock:
            latest = reversed(self._session.labels.items())
            return self._listing([row for row, its in latest if label is None or label in its])

    def skipped(self) -> Json:
        session = self._session
        with session.lock:
            rows = (session.rows.by_key.get(key) for key in session.answers.skipped)
            return self._listing(
                sorted(x for x in rows if x is not None and x not in session.labels)
            )

    def groups(self) -> Json:
        return {
            "groups": [
                {"keywords": x.keywords, "share": x.share, "examples": self._examples(x.rows)}
                for x in self._finder.groups()
            ]
        }

    def group(self, number: Annotated[int, Field(ge=0)]) -> Json:
        groups = self._finder.groups()[number : number + 1]
        return self._listing([row for group in groups for row in group.rows])

    def doubts(self) -> Json:
        doubts = self._finder.doubts()
        with self._session.lock:
            shown = (
                self._shown(row, LONGEST_EXCERPT) | {"suggested": x} for row, x in doubts.items()
            )
            return {"rows": list(shown)}

    def export(self, format: Literal["csv", "xlsx", "jsonl"]) -> bytes:
        return _contents(f"rows.{format}", lambda path: write_rows(self._session, path))

    def model(self) -> bytes:
        return _contents("model.shiwake", trained_model(self._session).save)

    def _rows(self, keys: list[str]) -> list[int]:
        by_key = self._session.rows.by_key
        if not all(map(by_key.__contains__, keys)):
            raise DataError("The data has changed, and no longer has this row. Reload the page.")
        return [by_key[key] for key in keys]

    def _question(self, row: int, asked: str) -> Json:
        """A row that is drawn at random comes with no opinion, or the answer would lean to it."""
        shown = self._shown(row, LONGEST_TEXT) | {"asked": asked}
        if asked == "random":
            return shown | {"labels": None, "likeliest": []}
        return shown | {"likeliest": self._session.likeliest(row)}

    def _shown(self, row: int, longest: int) -> Json:
        session = self._session
        key, position = session.rows.keys[row], session.rows.positions[row]
        return {
            "key": key,
            "text": shortened(session.rows.texts[row], longest, "…"),
            "number": None if position is None else session.data.row_numbers[position],
            "labels": session.labels.get(row),
            "skipped": key in session.answers.skipped,
        }

    def _examples(self, rows: list[int]) -> list[Json]:
        with self._session.lock:
            return [self._shown(row, LONGEST_EXCERPT) for row in rows[:EXAMPLES]]

    def _listing(self, rows: list[int]) -> Json:
        """The keys of all the rows, and of those among them that have a label."""
        keys = self._session.rows.keys
        with self._session.lock:
            labelled = [keys[row] for row in rows if row in self._session.labels]
        return {"rows": [keys[row] for row in rows], "labelled": labelled}


def _contents(name: str, write: Callable[[Path], None]) -> bytes:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return path.read_bytes()
