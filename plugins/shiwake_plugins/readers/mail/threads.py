"""Finds the thread of each message, from the ids that messages refer to."""

import re
import sqlite3
from collections.abc import Iterable

HEADER_BYTES = 2**18

_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_ID_HEADER = re.compile(
    rb"^(references|in-reply-to|message-id):(.*+(?:\n[ \t].*+)*+)", re.IGNORECASE | re.MULTILINE
)
_ID = re.compile(rb"<([^<>]++)>")


def headers_of(message: bytes) -> bytes:
    return _END_OF_HEADERS.split(message[:HEADER_BYTES], maxsplit=1)[0]


def message_ids(message: bytes) -> list[str]:
    """Those of its ancestors, from the oldest, and then its own."""
    headers = {name.lower(): value for name, value in _ID_HEADER.findall(headers_of(message))}
    ids = _ids(headers.get(b"references", b""))
    # What follows the first id of In-Reply-To may be an address, which would join strangers.
    ids += _ids(headers.get(b"in-reply-to", b""))[:1] + _ids(headers.get(b"message-id", b""))[:1]
    return list(dict.fromkeys(b"".join(each.split()).decode("latin-1") for each in ids))


def _ids(header: bytes) -> list[bytes]:
    words = header.split()
    return _ID.findall(header) or (words if len(words) == 1 and b"@" in header else [])


class Threads:
    """A union-find of ids, in a temporary database so that the memory is fixed. Close it.

    A reply may name only its parent, and may come before it, so all messages are seen first.
    """

    def __init__(self, messages: Iterable[bytes]) -> None:
        self._links = sqlite3.connect("", check_same_thread=False)
        self._links.execute("CREATE TABLE links (id TEXT PRIMARY KEY, parent TEXT) WITHOUT ROWID")
        try:
            for ids in map(message_ids, messages):
                if ids[1:]:
                    root, *others = dict.fromkeys(map(self._root, ids))
                    self._link(others, root)
        except BaseException:  # The caller then has nothing to close.
            self.close()
            raise

    def thread_of(self, message: bytes) -> str:
        """The id of the thread's first message, or nothing for a message with no ids."""
        ids = message_ids(message)
        return self._root(ids[0]) if ids else ""

    def close(self) -> None:
        self._links.close()

    def _root(self, start: str) -> str:
        path, query = [start], "SELECT parent FROM links WHERE id = ?"
        while parent := self._links.execute(query, path[-1:]).fetchone():
            path += parent
        self._link(path[:-2], path[-1])
        return path[-1]

    def _link(self, ids: list[str], root: str) -> None:
        self._links.executemany("REPLACE INTO links VALUES (?, ?)", [(x, root) for x in ids])
