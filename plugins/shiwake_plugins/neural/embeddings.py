"""The `embeddings` vectorizer."""

import os
from typing import TYPE_CHECKING, Any, Self

from shiwake import Batch, Block
from shiwake.plugin import Array
from shiwake_plugins.neural.landmarks import Landmarks
from shiwake_plugins.neural.pretrained import MULTILINGUAL, checked_name, require_extra

if TYPE_CHECKING:
    from shiwake_plugins.neural.encoder import Encoder

MOST_LANDMARKS = 8192


class Embeddings:
    """A vector of each text's meaning, from sentence-transformers. It needs the transformers extra.

    Args:
        model: A name on the Hugging Face Hub, or a folder.
        prompt: What the model expects before each text, such as "query: ".
        landmarks: If above 0, the features are instead a text's likeness to so many training texts.
        scale: What the features are multiplied by, which sets their say beside other blocks.
        device: Such as "cpu" or "cuda:1". By default, a GPU if there is one.
    """

    uses_labels = False
    signed = True
    costly = True

    encoder: "Encoder"
    chosen: Landmarks | None = None

    def __init__(
        self,
        model: str | os.PathLike[str] = MULTILINGUAL,
        prompt: str = "",
        landmarks: int = 0,
        scale: float = 1.0,
        device: str | None = None,
        random_state: int | None = 0,
    ) -> None:
        require_extra("embeddings vectorizer")
        if not isinstance(prompt, str):
            raise ValueError(f"prompt must be text, not {prompt!r}.")
        if not 0 < scale < 1e6:
            raise ValueError(f"scale must be above 0, not {scale}.")
        if landmarks not in range(MOST_LANDMARKS + 1):
            raise ValueError(f"landmarks must be from 0 to {MOST_LANDMARKS:,}, not {landmarks}.")
        self.model, self.prompt, self.landmarks = checked_name(model), prompt, int(landmarks)
        self.scale, self.device, self.random_state = scale, device, random_state

    def fit(self, batch: Batch, labels: Array) -> Self:
        from shiwake_plugins.neural.encoder import Encoder

        self.encoder = Encoder.shared(self.model, self.device)
        if self.landmarks:
            self.chosen = Landmarks.among(self._embed(batch), self.landmarks, self.random_state)
        return self

    def transform(self, batch: Batch) -> Array | Block:
        vectors = self._embed(batch)
        if not self.chosen:
            return self.scale * vectors
        features, familiarity = self.chosen.place(vectors)
        block = Block.from_matrix(self.scale * features)
        block.familiarity *= familiarity * [bool(text.strip()) for text in batch.texts]
        return block

    def _embed(self, batch: Batch) -> Array:
        return self.encoder.embed([self.prompt + text for text in batch.texts])

    def get_state(self) -> dict[str, Any]:
        return {"files": self.encoder.pack(), "landmarks": self.chosen and self.chosen.to_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        from shiwake_plugins.neural.encoder import Encoder

        self.encoder = Encoder.unpack(state["files"], self.device)
        self.chosen = Landmarks.from_state(state["landmarks"]) if self.landmarks else None
