"""The `embeddings` vectorizer."""

import os
from typing import TYPE_CHECKING, Any, Self

from shiwake import Array, Batch
from shiwake_plugins.neural.pretrained import MULTILINGUAL, require_extra

if TYPE_CHECKING:
    from shiwake_plugins.neural.encoder import Encoder


class Embeddings:
    """A vector of each text's meaning, from sentence-transformers. It needs the transformers extra.

    Args:
        model: A name on the Hugging Face Hub, or a folder.
        prompt: What the model expects before each text, such as "query: ".
        length: The length of each vector, which sets its say beside other blocks.
        device: Such as "cpu" or "cuda:1". By default, a GPU if there is one.
    """

    uses_labels = False
    signed = True
    costly = True

    encoder: "Encoder"

    def __init__(
        self,
        model: str | os.PathLike[str] = MULTILINGUAL,
        prompt: str = "",
        length: float = 1.0,
        device: str | None = None,
    ) -> None:
        require_extra("embeddings vectorizer")
        if not 0 < length < 1e6:
            raise ValueError(f"length must be above 0, not {length}.")
        self.model, self.prompt, self.length, self.device = os.fspath(model), prompt, length, device

    def fit(self, batch: Batch, labels: Array) -> Self:
        from shiwake_plugins.neural.encoder import Encoder

        self.encoder = Encoder.shared(self.model, self.device)
        return self

    def transform(self, batch: Batch) -> Array:
        return self.length * self.encoder.embed([self.prompt + text for text in batch.texts])

    def get_state(self) -> dict[str, Any]:
        return {"files": self.encoder.pack()}

    def set_state(self, state: dict[str, Any]) -> None:
        from shiwake_plugins.neural.encoder import Encoder

        self.encoder = Encoder.unpack(state["files"])
