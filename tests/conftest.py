import gzip
import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def corpus():
    """Gives `(texts, labels)` of one split of a public corpus, or of `rows` rows spread over it."""
    folder = Path(os.environ.get("SHIWAKE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"No corpora in {folder}. Set SHIWAKE_DATA to their folder.")

    def read(name, split="train", rows=None):
        with gzip.open(folder / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        if rows:
            records = records[:: max(1, len(records) // rows)][:rows]
        return [r["text"] for r in records], [r.get("label", r.get("labels")) for r in records]

    return read
