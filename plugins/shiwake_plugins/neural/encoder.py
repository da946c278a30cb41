"""A sentence-transformers model with a cache of embeddings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import batched, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from shiwake.plugin import Array, track
from shiwake_plugins.neural import pretrained, quantization
from shiwake_plugins.neural.pretrained import TORCH_LOCK, PackedFiles

TEXTS_PER_CALL = 256
"""sentence-transformers sorts those of one call by their tokens, which leaves little padding."""
CACHE_SIZE = 250_000
MAX_INPUT_CHARACTERS = 50_000
"""Models read only the start of a text, so the rest is not worth tokenizing."""


@dataclass
class SentenceEncoder:
    """`cache` holds up to `cache_size` embeddings by a hash of the text, and drops the oldest."""

    module: Any
    cache_size: int
    quantized: bool
    cache: dict[bytes, Array] = field(default_factory=dict)

    @staticmethod
    def shared(model: str, device: str | None, quantize: bool) -> SentenceEncoder:
        """An encoder that folds and candidates share, so that each text is embedded only once."""
        mtimes = tuple((path.resolve(), path.stat().st_mtime_ns) for path in Path(model).rglob("*"))
        with pretrained.loading_errors(model):
            return _cached_encoder(model, device, quantize, mtimes)

    @classmethod
    def unpack(cls, files: PackedFiles, device: str | None, quantized: bool) -> Self:
        device = pretrained.device_after_loading(device)
        with pretrained.unpacked(files) as folder:
            module = _load_sentence_transformer(folder, device, "auto", local_files_only=True)
            if quantized := quantized and quantization.is_supported(module):
                quantization.quantize(module)
        return cls(module, 0, quantized)

    def pack(self) -> PackedFiles:
        return pretrained.pack(partial(self.module.save, create_model_card=False))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the cache, which may hold embeddings of other models' texts."""
        return SentenceEncoder, (self.module, 0, self.quantized)

    def embed(self, texts: list[str], prompt: str = "") -> Array:
        """Unit-length embeddings, shape (n_texts, n_dimensions).

        Without a `prompt`, the model's default one is used, if it has one.
        """
        prompt = pretrained.replace_surrogates(prompt)
        prompt_key = blake2b(prompt.encode()).digest() if prompt else b""
        texts = [pretrained.replace_surrogates(text[:MAX_INPUT_CHARACTERS]) for text in texts]
        keys = [blake2b(text.encode(), digest_size=16, key=prompt_key).digest() for text in texts]
        with TORCH_LOCK:
            new = {
                key: text for key, text in zip(keys, texts, strict=True) if key not in self.cache
            }
            new_keys, embed = list(new), quantization.embed if self.quantized else _embed
            for row, vector in embed(self.module, list(new.values()), prompt):
                self.cache[new_keys[row]] = vector
            vectors = np.array([self.cache[key] for key in keys], np.float32)
            for oldest in list(islice(self.cache, max(len(self.cache) - self.cache_size, 0))):
                del self.cache[oldest]
        return vectors


def _embed(module: Any, texts: list[str], prompt: str) -> Iterator[tuple[int, Array]]:
    """Yield each text's index and unit-length embedding, the shortest texts first."""
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
    calls = list(batched(order, TEXTS_PER_CALL, strict=False))
    for rows in track(calls, "Embedding", len(calls)):
        vectors = module.encode(
            [texts[row] for row in rows],
            prompt=prompt or None,
            normalize_embeddings=True,
            show_progress_bar=False,
        )
        yield from zip(rows, vectors, strict=True)


@lru_cache(maxsize=2)
def _cached_encoder(
    model: str, device: str | None, quantize: bool, mtimes: object
) -> SentenceEncoder:
    """`mtimes` is only part of the cache key, so that a changed folder is loaded again."""
    # Floats of 16 bits are slow on most CPUs, and make a text's vector depend on its batch.
    module = _load_sentence_transformer(model, device, torch.float32)
    quantized = (
        quantize and quantization.is_supported(module) and quantization.quantize_if_accurate(module)
    )
    return SentenceEncoder(module, CACHE_SIZE, quantized)


def _load_sentence_transformer(model: str, device: str | None, dtype: Any, **options: Any) -> Any:
    module = SentenceTransformer(
        model,
        device=pretrained.choose_device(device),
        trust_remote_code=False,
        model_kwargs=pretrained.BUILT_IN_LAYERS | {"dtype": dtype},
        **options,
    )
    pretrained.check_vocabulary(getattr(module, "tokenizer", None))
    return module.eval()
