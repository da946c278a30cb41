"""The estimators that users hold."""

from shiwake.model.classifier import TextClassifier
from shiwake.model.loading import load
from shiwake.model.vectorizer import TextVectorizer

__all__ = ["TextClassifier", "TextVectorizer", "load"]
