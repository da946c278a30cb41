"""A sentence-transformers model with a cache of embeddings."""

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
from shiwake_plugins.neural.pretrained import TORCH_LOCK, PackedFiles

EMBEDDING_BATCH_SIZE = 32
CACHE_SIZE = 250_000
MAX_INPUT_CHARACTERS = 50_000
"""Models read only the start of a text, so the rest is not worth tokenizing."""


@dataclass
class SentenceEncoder:
    """`cache` holds up to `cache_size` embeddings by a hash of the text, and drops the oldest."""

    module: Any
    cache_size: int
    cache: dict[bytes, Array] = field(default_factory=dict)

    @staticmethod
    def shared(model: str, device: str | None) -> SentenceEncoder:
        """An encoder that folds and candidates share, so that each text is embedded only once."""
        mtimes = tuple((path.resolve(), path.stat().st_mtime_ns) for path in Path(model).rglob("*"))
        with pretrained.loading_errors(model):
            return _cached_encoder(model, device, mtimes)

    @classmethod
    def unpack(cls, files: PackedFiles, device: str | None) -> Self:
        device = pretrained.device_after_loading(device)
        with pretrained.unpacked(files) as folder:
            return cls(
                _load_sentence_transformer(folder, device, local_files_only=True), cache_size=0
            )

    def pack(self) -> PackedFiles:
        return pretrained.pack(partial(self.module.save, create_model_card=False))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the cache, which may hold embeddings of other models' texts."""
        return SentenceEncoder, (self.module, 0)

    def embed(self, texts: list[str]) -> Array:
        """Unit-length embeddings, shape (n_texts, n_dimensions)."""
        texts = [pretrained.replace_surrogates(text[:MAX_INPUT_CHARACTERS]) for text in texts]
        keys = [blake2b(text.encode(), digest_size=16).digest() for text in texts]
        with TORCH_LOCK:
            new = {
                key: text for key, text in zip(keys, texts, strict=True) if key not in self.cache
            }
            self._add_to_cache(new)
            vectors = np.array([self.cache[key] for key in keys], np.float32)
            for oldest in list(islice(self.cache, max(len(self.cache) - self.cache_size, 0))):
                del self.cache[oldest]
        return vectors

    def _add_to_cache(self, texts: dict[bytes, str]) -> None:
        keys = sorted(texts, key=lambda key: len(texts[key]))  # Sorted, for less padding.
        batches = [
            keys[first : first + EMBEDDING_BATCH_SIZE]
            for first in range(0, len(keys), EMBEDDING_BATCH_SIZE)
        ]
        for batch in track(batches, "Embedding", len(batches)):
            vectors = self.module.encode(
                [texts[key] for key in batch], normalize_embeddings=True, show_progress_bar=False
            )
            self.cache.update(zip(batch, vectors, strict=True))


@lru_cache(maxsize=2)
def _cached_encoder(model: str, device: str | None, mtimes: object) -> SentenceEncoder:
    """`mtimes` is only part of the cache key, so that a changed folder is loaded again."""
    return SentenceEncoder(_load_sentence_transformer(model, device), CACHE_SIZE)


def _load_sentence_transformer(model: str, device: str | None, **options: Any) -> Any:
    module = SentenceTransformer(
        model,
        device=pretrained.choose_device(device),
        trust_remote_code=False,
        model_kwargs=dict(pretrained.BUILT_IN_LAYERS),
        **options,
    )
    pretrained.check_vocabulary(getattr(module, "tokenizer", None))
    return module
