"""The fine-tuning loop: AdamW, with a linear warm-up and decay of the learning rate."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from shiwake.plugin import Array, track
from shiwake_plugins.neural.network import SequenceClassifier, batch_by_length
from shiwake_plugins.neural.pretrained import TORCH_LOCK

WARM_UP_FRACTION = 0.1
"""The fraction of the steps over which the learning rate rises."""
BATCHES_PER_POOL = 20
"""Rows are sorted by length only within this many batches, which keeps the batches varied."""
HEAD_LEARNING_RATE_FACTOR = 20
"""The classification head starts untrained, so its learning rate is this many times higher."""


class LabelledTexts(NamedTuple):
    """`targets` holds class indices or, for multi-label data, an indicator matrix."""

    texts: list[str]
    targets: Array
    weights: Array


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Seed torch inside this block, and restore its random state afterwards."""
    with TORCH_LOCK, torch.random.fork_rng(range(torch.accelerator.device_count())):
        torch.manual_seed(np.random.default_rng(seed).integers(2**32))
        yield


def fine_tune(
    network: SequenceClassifier,
    data: LabelledTexts,
    epochs: int,
    batch_size: int,
    learning_rate: float,
) -> None:
    module, rows = network.module, network.tokenize(data.texts)
    batches = [batch for _ in range(epochs) for batch in _shuffled_batches(rows, batch_size)]
    optimizer = _optimizer(network, learning_rate)
    schedule = get_linear_schedule_with_warmup(
        optimizer, int(WARM_UP_FRACTION * len(batches)), len(batches)
    )
    targets = torch.as_tensor(data.targets, device=module.device)
    weights = torch.as_tensor(data.weights, dtype=torch.float32, device=module.device)
    module.train()
    for batch in track(batches, "Fine-tuning", len(batches)):
        losses = _losses(network.logits([rows[row] for row in batch]), targets[batch])
        torch.autograd.backward(losses @ weights[batch] / batch_size)
        torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    module.eval()


def _shuffled_batches(rows: list[list[int]], size: int) -> list[Array]:
    pools = torch.randperm(len(rows)).split(BATCHES_PER_POOL * size)
    batches = [batch for pool in pools for batch in batch_by_length(pool.numpy(), rows, size)]
    return [batches[index] for index in torch.randperm(len(batches))]


def _optimizer(network: SequenceClassifier, learning_rate: float) -> torch.optim.Optimizer:
    # Freeze the token embeddings: they are most of the weights, and training sees few of them.
    network.module.get_input_embeddings().requires_grad_(False)
    encoder = list(network.module.base_model.parameters())
    pretrained = set(encoder)
    head = [each for each in network.module.parameters() if each not in pretrained]
    groups = [
        {"params": encoder},
        {"params": head, "lr": HEAD_LEARNING_RATE_FACTOR * learning_rate},
    ]
    return torch.optim.AdamW(groups, learning_rate, fused=True)


def _losses(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    if targets.ndim == 1:
        return functional.cross_entropy(logits, targets, reduction="none")
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(dim=1)
