"""A sentence-transformers model, which remembers the vectors that it has worked out."""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from sentence_transformers import SentenceTransformer

from shiwake.plugin import Array, track
from shiwake_plugins.neural import pretrained
from shiwake_plugins.neural.pretrained import ONE_AT_A_TIME, Files

BATCH_ROWS = 32
REMEMBERED_TEXTS = 250_000
MOST_CHARACTERS = 50_000
"""Models read only the start of a text, and tokenizing the rest would be waste."""


@dataclass
class Encoder:
    """`known` has up to `room` vectors, by a hash of the text."""

    module: Any
    room: int
    known: dict[bytes, Array] = field(default_factory=dict)

    @staticmethod
    def shared(model: str, device: str | None) -> "Encoder":
        """One for every fold and every candidate, so that between them each text is read once."""
        edits = tuple((path.resolve(), path.stat().st_mtime_ns) for path in Path(model).rglob("*"))
        with pretrained.opening(model):
            return _open(model, device, edits)

    @classmethod
    def unpack(cls, files: Files, device: str | None) -> Self:
        device = pretrained.device_after_loading(device)
        with pretrained.unpacked(files) as folder:
            return cls(_load(folder, device, local_files_only=True), room=0)

    def pack(self) -> Files:
        return pretrained.pack(partial(self.module.save, create_model_card=False))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy takes along none of the vectors, which may be of other models' texts."""
        return Encoder, (self.module, 0)

    def embed(self, texts: list[str]) -> Array:
        """A vector of unit length for each text."""
        texts = [pretrained.legible(text[:MOST_CHARACTERS]) for text in texts]
        keys = [blake2b(text.encode(), digest_size=16).digest() for text in texts]
        with ONE_AT_A_TIME:
            new = {
                key: text for key, text in zip(keys, texts, strict=True) if key not in self.known
            }
            self._learn(new)
            vectors = np.array([self.known[key] for key in keys], np.float32)
            for oldest in list(islice(self.known, max(len(self.known) - self.room, 0))):
                del self.known[oldest]
        return vectors

    def _learn(self, texts: dict[bytes, str]) -> None:
        keys = sorted(texts, key=lambda key: len(texts[key]))  # Like lengths need little padding.
        batches = [keys[first : first + BATCH_ROWS] for first in range(0, len(keys), BATCH_ROWS)]
        for batch in track(batches, "Embedding", len(batches)):
            vectors = self.module.encode(
                [texts[key] for key in batch], normalize_embeddings=True, show_progress_bar=False
            )
            self.known.update(zip(batch, vectors, strict=True))


@lru_cache(maxsize=2)
def _open(model: str, device: str | None, edits: object) -> Encoder:
    """`edits` tells a folder from what it was before."""
    return Encoder(_load(model, device), REMEMBERED_TEXTS)


def _load(model: str, device: str | None, **options: Any) -> Any:
    module = SentenceTransformer(
        model,
        device=pretrained.choose_device(device),
        trust_remote_code=False,
        model_kwargs=dict(pretrained.OWN_LAYERS),
        **options,
    )
    pretrained.check_vocabulary(getattr(module, "tokenizer", None))
    return module
