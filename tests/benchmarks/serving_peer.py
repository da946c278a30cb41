"""shiwake's own app around a pickled scikit-learn pipeline: `serving_peer.py MODEL`."""

import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.special import softmax

from shiwake import Explanation, Result
from shiwake.data.schema import InputSchema
from shiwake.pipeline.classifier import as_columns
from shiwake.server import create_app
from shiwake.server.listening import listen, run, url_of


class Peer:
    """As much of a `TextClassifier` as /predict needs."""

    schema = InputSchema()
    multilabel_, promise_ = False, None
    pipeline_ = SimpleNamespace(analyzer=SimpleNamespace(text_normalizers=[]), describe_fields=dict)

    def __init__(self, pipeline):
        self.pipeline, self.classes_ = pipeline, pipeline.classes_

    def classify_many(self, texts, min_confidence):
        scores = softmax(as_columns(self.pipeline.decision_function(texts)), axis=1)
        labels = self.classes_[np.argmax(scores, axis=1)].tolist()
        return [
            Result([label], confidence, self.classes_, row)
            for label, confidence, row in zip(
                labels, scores.max(axis=1).tolist(), scores, strict=True
            )
        ]

    def warm_up(self):
        return self

    def describe(self):
        return {}

    def explain(self, text, label):
        """Only the warm-up calls this."""
        return Explanation(text, label, None, 0.0, 0.0, 0.0, [], exact=True)


if __name__ == "__main__":
    app = create_app(Peer(pickle.loads(Path(sys.argv[1]).read_bytes())))
    with listen("127.0.0.1", 0) as listener:
        print(url_of(listener), flush=True)
        run(app, listener)
