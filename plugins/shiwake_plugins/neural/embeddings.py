"""The `embeddings` vectorizer."""

import os
from typing import TYPE_CHECKING, Any, Self

from shiwake import Batch, Block
from shiwake.plugin import Array
from shiwake_plugins.neural.nystroem import Nystroem
from shiwake_plugins.neural.pretrained import DEFAULT_MODEL, checked_name, require_extra

if TYPE_CHECKING:
    from shiwake_plugins.neural.encoder import SentenceEncoder

MAX_LANDMARKS = 8192


class Embeddings:
    """Sentence embeddings from sentence-transformers. It needs the transformers extra.

    Args:
        model: A name on the Hugging Face Hub, or a folder.
        prompt: What the model expects before each text, such as "query: ". By default, the
            model's own default prompt, if it has one.
        landmarks: If above 0, the features are instead a Nystroem approximation of an RBF kernel,
            based on this many training texts.
        scale: Multiplies the features, which sets their influence beside other blocks.
        device: Such as "cpu" or "cuda:1". By default, a GPU if there is one.
        quantize: Whether to multiply 8-bit integers, where the CPU and the model allow it.
    """

    uses_labels = False
    signed = True
    costly = True

    encoder: SentenceEncoder
    nystroem: Nystroem | None = None
    prompt_in_text = False
    """True in a saved model that was trained with its prompt as a part of each text."""

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        prompt: str = "",
        landmarks: int = 0,
        scale: float = 1.0,
        device: str | None = None,
        random_state: int | None = 0,
        quantize: bool = False,
    ) -> None:
        require_extra("embeddings vectorizer")
        if not isinstance(prompt, str):
            raise ValueError(f"prompt must be text, not {prompt!r}.")
        if not isinstance(quantize, bool):
            raise ValueError(f"quantize must be true or false, not {quantize!r}.")
        if not 0 < scale < 1e6:
            raise ValueError(f"scale must be above 0, not {scale}.")
        if landmarks not in range(MAX_LANDMARKS + 1):
            raise ValueError(f"landmarks must be from 0 to {MAX_LANDMARKS:,}, not {landmarks}.")
        self.model, self.prompt, self.landmarks = checked_name(model), prompt, int(landmarks)
        self.scale, self.device, self.random_state = scale, device, random_state
        self.quantize = quantize

    def fit(self, batch: Batch, labels: Array) -> Self:
        from shiwake_plugins.neural.encoder import SentenceEncoder

        self.encoder = SentenceEncoder.shared(self.model, self.device, self.quantize)
        self.prompt_in_text = False
        if self.landmarks:
            self.nystroem = Nystroem.fit(self._embed(batch), self.landmarks, self.random_state)
        return self

    def transform(self, batch: Batch) -> Array | Block:
        vectors = self._embed(batch)
        if not self.nystroem:
            return self.scale * vectors
        features, familiarity = self.nystroem.transform(vectors)
        block = Block.from_matrix(self.scale * features)
        block.familiarity *= familiarity * [bool(text.strip()) for text in batch.texts]
        return block

    def _embed(self, batch: Batch) -> Array:
        if self.prompt_in_text:
            return self.encoder.embed([self.prompt + text for text in batch.texts])
        return self.encoder.embed(batch.texts, self.prompt)

    def get_state(self) -> dict[str, Any]:
        return {
            "files": self.encoder.pack(),
            "landmarks": self.nystroem and self.nystroem.to_state(),
            "prompt_in_text": self.prompt_in_text,
            "quantized": self.encoder.quantized,
        }

    def set_state(self, state: dict[str, Any]) -> None:
        from shiwake_plugins.neural.encoder import SentenceEncoder

        quantized = bool(state.get("quantized"))
        self.encoder = SentenceEncoder.unpack(state["files"], self.device, quantized)
        self.prompt_in_text = bool(state.get("prompt_in_text", True))
        self.nystroem = Nystroem.from_state(state["landmarks"]) if self.landmarks else None
