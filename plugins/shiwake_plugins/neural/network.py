"""A Hugging Face encoder with a classification head, and its tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from shiwake.plugin import Array, track
from shiwake_plugins.neural import pretrained
from shiwake_plugins.neural.pretrained import TORCH_LOCK, PackedFiles

INFERENCE_BATCH_SIZE = 32
MAX_CHARACTERS_PER_TOKEN = 20
"""A text is cut to this many characters for each token first, so that a huge one costs no more."""


@dataclass
class SequenceClassifier:
    module: Any
    tokenizer: Any
    max_length: int

    @classmethod
    def open(cls, model: str, n_labels: int, max_length: int, device: str | None) -> Self:
        """Load a pretrained encoder, with a new output layer for `n_labels` labels."""
        names = {index: f"LABEL_{index}" for index in range(n_labels)}
        with pretrained.loading_errors(model):
            network = cls._load(
                model,
                max_length,
                device,
                id2label=names,
                label2id={name: index for index, name in names.items()},
                problem_type=None,
                ignore_mismatched_sizes=True,
            )
            _reset_output_layer(network.module)
        return network

    @classmethod
    def unpack(cls, files: PackedFiles, max_length: int, device: str | None) -> Self:
        device = pretrained.device_after_loading(device)
        with pretrained.unpacked(files) as folder:
            return cls._load(folder, max_length, device, local_files_only=True)

    @classmethod
    def _load(cls, model: str, max_length: int, device: str | None, **options: Any) -> Self:
        module, report = AutoModelForSequenceClassification.from_pretrained(
            model,
            trust_remote_code=False,
            output_loading_info=True,
            **pretrained.BUILT_IN_LAYERS,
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

    def pack(self) -> PackedFiles:
        return pretrained.pack(self.module.save_pretrained, self.tokenizer.save_pretrained)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        texts = [
            pretrained.replace_surrogates(
                _truncate_middle(text, self.max_length * MAX_CHARACTERS_PER_TOKEN)
            )
            for text in texts
        ]
        rows = self.tokenizer(texts, verbose=False)["input_ids"]
        return [_truncate_middle(row, self.max_length) for row in rows]

    def logits(self, rows: list[list[int]]) -> torch.Tensor:
        inputs = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        return self.module(**inputs.to(self.module.device)).logits

    def score(self, texts: Sequence[str]) -> Array:
        """The logits, shape (n_texts, n_labels)."""
        scores = np.empty((len(texts), self.module.config.num_labels))
        with TORCH_LOCK, torch.inference_mode():
            rows = self.tokenize(texts)
            batches = batch_by_length(np.arange(len(rows)), rows, INFERENCE_BATCH_SIZE)
            for batch in track(batches, "Classifying", len(batches)):
                scores[batch] = self.logits([rows[row] for row in batch]).cpu().numpy()
        return scores


def _reset_output_layer(module: Any) -> None:
    """transformers keeps a fine-tuned model's output layer if it has as many labels as ours."""
    encoder = set(module.base_model.modules())
    *_, layer = (
        each
        for each in module.modules()
        if isinstance(each, torch.nn.Linear) and each not in encoder
    )
    torch.nn.init.normal_(layer.weight, std=getattr(module.config, "initializer_range", 0.02))
    if layer.bias is not None:
        torch.nn.init.zeros_(layer.bias)


def batch_by_length(positions: Array, rows: list[list[int]], size: int) -> list[Array]:
    """Split row indices into batches of similar length, to minimize padding."""
    ordered = positions[np.argsort([len(rows[row]) for row in positions], kind="stable")]
    return np.split(ordered, range(size, len(ordered), size))


def _truncate_middle(sequence: Any, limit: int) -> Any:
    """Keep the first quarter and the last three quarters of `limit` (Sun et al., 2019)."""
    return (
        sequence
        if len(sequence) <= limit
        else sequence[: limit // 4] + sequence[limit // 4 - limit :]
    )
