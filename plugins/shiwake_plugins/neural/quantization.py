"""Run a sentence-transformers model on a CPU with 8-bit integers in its linear layers.

Each token is scaled by itself, and no text is padded, so a text's embedding does not depend on the
others. Padding would change the last digits of attention, which rounding to 8 bits then amplifies.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import batched
from typing import Any

import numpy as np
import torch

from shiwake.plugin import Array, Bytes, Float32Matrix, Float32s, kernel, track

TOKENS_PER_BATCH = 1024
COUNTING_BATCH_SIZE = 256
MAX_WEIGHT = 63
"""AVX2 adds pairs of products in 16 bits, which weights of the full 8 bits would overflow."""
MAX_INPUT, ZERO_POINT = 127, 128
MAX_RELATIVE_ERROR = 0.1
"""How far quantization may move the embeddings of `PROBES`, as a share of their spread."""
PROBES = [
    "My parcel has not come yet, and nobody answers the telephone.",
    "The central bank raised interest rates by 0.5% on Tuesday.",
    "What a wonderful film!",
    "パスワードを忘れたので、ログインできません。",
]


class Int8Linear(torch.nn.Linear):  # type: ignore[misc]
    """A linear layer that multiplies integers. It keeps its own weights, which are those saved."""

    @cached_property
    def packed(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The weights in oneDNN's layout, and each output's scale and zero point."""
        shifted, scales = _quantize_rows(self.weight.detach(), MAX_WEIGHT)
        weights = torch.from_numpy((shifted.numpy() - ZERO_POINT).view(np.int8))
        zero_points = torch.zeros(len(weights), dtype=torch.int64)
        return torch.ops.onednn.qlinear_prepack(weights, None), scales.flatten(), zero_points

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        integers, scales = _quantize_rows(inputs, MAX_INPUT)
        outputs = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, ZERO_POINT, *self.packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        if self.bias is None:
            return outputs.mul_(scales)
        return torch.addcmul(self.bias, outputs, scales, out=outputs)

    def __getstate__(self) -> dict[str, Any]:
        """oneDNN's tensors cannot be pickled."""
        return {name: value for name, value in super().__getstate__().items() if name != "packed"}


def _quantize_rows(values: torch.Tensor, limit: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Bytes within `limit` of `ZERO_POINT`, shape (..., n), and their scales, shape (..., 1)."""
    rows = values.contiguous().numpy().reshape(-1, values.shape[-1])
    integers, scales = np.empty(rows.size, np.uint8), np.empty(len(rows), np.float32)
    _round_rows(rows, limit, integers, scales)
    return (
        torch.from_numpy(integers.reshape(values.shape)),
        torch.from_numpy(scales.reshape(*values.shape[:-1], 1)),
    )


@kernel(writes=["integers", "scales"], exact=False)
def _round_rows(rows: Float32Matrix, limit: int, integers: Bytes, scales: Float32s) -> None:
    width = rows.shape[1]
    for index in range(len(rows)):
        row, rounded = rows[index], integers[index * width : (index + 1) * width]
        # Without its sign, a float's bits sort as an integer's do, and that loop is vectorized.
        bits, largest = row.view(np.int32), np.int32(0)
        for column in range(width):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        scales[index] = np.maximum(np.int32(largest).view(np.float32), 1e-30) / limit
        factor, shift = np.float32(1 / scales[index]), np.float32(ZERO_POINT + 0.5)
        for column in range(width):
            rounded[column] = np.int32(row[column] * factor + shift)


def is_supported(module: Any) -> bool:
    """Whether this is a transformer, on a CPU that multiplies integers faster than floats."""
    return (
        module.device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and "attention_mask" in module.preprocess(PROBES)
    )


def quantize(module: Any) -> None:
    _change_layers(module, torch.nn.Linear, Int8Linear)


def quantize_if_accurate(module: Any) -> bool:
    """Quantize the model, unless it is one of those whose outliers leave 8 bits too few."""
    exact = module.encode(PROBES, normalize_embeddings=True, show_progress_bar=False)
    quantize(module)
    error = np.linalg.norm(_embed(module, module.preprocess(PROBES, _prompt(module, ""))) - exact)
    if error <= MAX_RELATIVE_ERROR * np.linalg.norm(exact - exact.mean(axis=0)):
        return True
    _change_layers(module, Int8Linear, torch.nn.Linear)
    return False


def _change_layers(module: Any, old: type, new: type) -> None:
    for layer in module.modules():
        if type(layer) is old:
            layer.__class__ = new
            vars(layer).pop("packed", None)


def embed(module: Any, texts: list[str], prompt: str) -> Iterator[tuple[int, Array]]:
    """Yield each text's index and unit-length embedding, in no particular order."""
    tokenize = partial(module.preprocess, prompt=_prompt(module, prompt))
    batches = _batches_of_equal_length(texts, tokenize)
    inputs = (tokenize([texts[row] for row in batch]) for batch in batches)
    outputs = _one_thread_each(partial(_embed, module), inputs, len(batches))
    for batch, vectors in zip(track(batches, "Embedding", len(batches)), outputs, strict=True):
        yield from zip(batch, vectors, strict=True)


def _prompt(module: Any, prompt: str) -> str | None:
    return prompt or module.prompts.get(module.default_prompt_name)


def _batches_of_equal_length(texts: list[str], tokenize: Any) -> list[tuple[int, ...]]:
    rows_by_length = defaultdict(list)
    for rows in batched(range(len(texts)), COUNTING_BATCH_SIZE, strict=False):
        lengths = tokenize([texts[row] for row in rows])["attention_mask"].sum(dim=1).tolist()
        for row, length in zip(rows, lengths, strict=True):
            rows_by_length[length].append(row)
    return [
        batch
        for length, rows in rows_by_length.items()
        for batch in batched(rows, 1 + TOKENS_PER_BATCH // max(length, 1), strict=False)
    ]


def _embed(module: Any, inputs: Any) -> Array:
    """As `encode`, but for tokenizing, which threads cannot share."""
    with torch.inference_mode():
        vectors = module(inputs)["sentence_embedding"][:, : module.truncate_dim]
        unit: Array = torch.nn.functional.normalize(vectors).numpy()
    return unit


def _one_thread_each[T, R](work: Callable[[T], R], items: Iterable[T], count: int) -> Iterator[R]:
    """Give torch's cores a batch each, since those that share one mostly wait for each other."""
    threads = torch.get_num_threads()
    if not 1 < threads <= count:
        yield from map(work, items)
        return
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield from pool.map(work, items, buffersize=2 * threads)
    finally:
        torch.set_num_threads(threads)  # It is also the default of threads yet to start.
