"""What tokenizers that analyse Japanese by IPADIC have in common, whatever their engine."""

from shiwake.plugin.morphology.tokenizer import IpadicTokenizer
from shiwake.plugin.morphology.words import Morpheme, UserWord

__all__ = ["IpadicTokenizer", "Morpheme", "UserWord"]
