"""Teaching a network its labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from shiwake.plugin import Array, track
from shiwake_plugins.neural.network import Network, by_length
from shiwake_plugins.neural.pretrained import ONE_AT_A_TIME

WARM_UP = 0.1
"""The share of the steps over which the learning rate rises."""
POOL = 20
"""Rows are matched by length only among this many batches, which keeps the batches varied."""
OUTPUT_PACE = 20
"""The new layers start from nothing, so they learn this many times as fast as the encoder."""


class Lesson(NamedTuple):
    """`truth` has each row's column or, for multi-label data, a row of zeros and ones."""

    texts: list[str]
    truth: Array
    weights: Array


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Seed torch inside this block, and leave the program's own random numbers as they were."""
    with ONE_AT_A_TIME, torch.random.fork_rng(range(torch.accelerator.device_count())):
        torch.manual_seed(np.random.default_rng(seed).integers(2**32))
        yield


def fine_tune(
    network: Network, lesson: Lesson, epochs: int, batch_size: int, learning_rate: float
) -> None:
    module, rows = network.module, network.tokenize(lesson.texts)
    batches = [batch for _ in range(epochs) for batch in _epoch(rows, batch_size)]
    optimizer = _optimizer(network, learning_rate)
    schedule = get_linear_schedule_with_warmup(optimizer, int(WARM_UP * len(batches)), len(batches))
    truth = torch.as_tensor(lesson.truth, device=module.device)
    weights = torch.as_tensor(lesson.weights, dtype=torch.float32, device=module.device)
    module.train()
    for batch in track(batches, "Fine-tuning", len(batches)):
        losses = _losses(network.logits([rows[row] for row in batch]), truth[batch])
        torch.autograd.backward(losses @ weights[batch] / batch_size)
        torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    module.eval()


def _epoch(rows: list[list[int]], size: int) -> list[Array]:
    pools = torch.randperm(len(rows)).split(POOL * size)
    batches = [batch for pool in pools for batch in by_length(pool.numpy(), rows, size)]
    return [batches[place] for place in torch.randperm(len(batches))]


def _optimizer(network: Network, learning_rate: float) -> torch.optim.Optimizer:
    # The word vectors are most of the weights, and training sees few of the words.
    network.module.get_input_embeddings().requires_grad_(False)
    encoder = list(network.module.base_model.parameters())
    known = set(encoder)
    new = [each for each in network.module.parameters() if each not in known]
    groups = [{"params": encoder}, {"params": new, "lr": OUTPUT_PACE * learning_rate}]
    return torch.optim.AdamW(groups, learning_rate, fused=True)


def _losses(logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    if truth.ndim == 1:
        return functional.cross_entropy(logits, truth, reduction="none")
    return functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").sum(dim=1)
