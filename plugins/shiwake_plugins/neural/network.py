"""An encoder with an output layer, and its tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from shiwake.plugin import Array, track
from shiwake_plugins.neural import pretrained
from shiwake_plugins.neural.pretrained import ONE_AT_A_TIME, Files

SCORING_ROWS = 32
LONGEST_TOKEN = 20
"""Only so many characters for each token are read, so that a huge text costs no more."""


@dataclass
class Network:
    module: Any
    tokenizer: Any
    max_length: int

    @classmethod
    def open(cls, model: str, labels: int, max_length: int, device: str | None) -> Self:
        """A pretrained encoder under an output layer for so many labels."""
        with pretrained.opening(model):
            return cls._load(
                model, max_length, device, num_labels=labels, ignore_mismatched_sizes=True
            )

    @classmethod
    def unpack(cls, files: Files, max_length: int, device: str | None) -> Self:
        device = pretrained.device_after_loading(device)
        with pretrained.unpacked(files) as folder:
            return cls._load(folder, max_length, device, local_files_only=True)

    @classmethod
    def _load(cls, model: str, max_length: int, device: str | None, **options: Any) -> Self:
        module, report = AutoModelForSequenceClassification.from_pretrained(
            model,
            trust_remote_code=False,
            output_loading_info=True,
            **pretrained.OWN_LAYERS,
            **options,
        )
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        pretrained.check_vocabulary(tokenizer)
        if any(key.startswith(module.base_model_prefix) for key, *_ in report["mismatched_keys"]):
            raise ValueError("Its weights do not match its config.json.")
        if tokenizer.pad_token is None:
            raise ValueError("It is not an encoder: its tokenizer has no padding.")
        # Some encoders keep two positions for their own use.
        positions = getattr(module.config, "max_position_embeddings", max_length + 2) - 2
        module = module.to(pretrained.choose_device(device), torch.float32).eval()
        return cls(module, tokenizer, min(max_length, positions))

    def pack(self) -> Files:
        return pretrained.pack(self.module.save_pretrained, self.tokenizer.save_pretrained)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        texts = [pretrained.legible(_ends(text, self.max_length * LONGEST_TOKEN)) for text in texts]
        rows = self.tokenizer(texts, verbose=False)["input_ids"]
        return [_ends(row, self.max_length) for row in rows]

    def logits(self, rows: list[list[int]]) -> torch.Tensor:
        inputs = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        return self.module(**inputs.to(self.module.device)).logits

    def score(self, texts: Sequence[str]) -> Array:
        scores = np.empty((len(texts), self.module.config.num_labels))
        with ONE_AT_A_TIME, torch.inference_mode():
            rows = self.tokenize(texts)
            batches = by_length(np.arange(len(rows)), rows, SCORING_ROWS)
            for batch in track(batches, "Classifying", len(batches)):
                scores[batch] = self.logits([rows[row] for row in batch]).cpu().numpy()
        return scores


def by_length(positions: Array, rows: list[list[int]], size: int) -> list[Array]:
    """Batches of rows that are about as long as each other, so that little is spent on padding."""
    ordered = positions[np.argsort([len(rows[row]) for row in positions], kind="stable")]
    return np.split(ordered, range(size, len(ordered), size))


def _ends(whole: Any, most: int) -> Any:
    """The start and, as it more often holds the verdict, a longer end (Sun et al., 2019)."""
    return whole if len(whole) <= most else whole[: most // 4] + whole[most // 4 - most :]
