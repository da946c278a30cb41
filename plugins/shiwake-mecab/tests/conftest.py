import gzip
import json
import os
from itertools import islice
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def articles():
    """Some livedoor articles, from the folder of shiwake's benchmark corpora."""
    folder = Path(os.environ.get("SHIWAKE_DATA", CHECKOUT.parent / "shared" / "data"))
    path = folder / "livedoor" / "train.jsonl.gz"
    if not path.is_file():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Set SHIWAKE_DATA to the folder of the corpora.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in islice(lines, 20)]


@pytest.fixture
def dictionary(tmp_path):
    """Writes a user dictionary, and gives its path."""

    def write(content, encoding="utf-8"):
        path = tmp_path / "words.csv"
        path.write_text(content, encoding)
        return path

    return write
