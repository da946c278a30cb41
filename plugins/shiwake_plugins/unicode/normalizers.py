"""Normalizers that make different spellings of a character the same."""

import unicodedata


class Nfkc:
    """Unicode NFKC: one form for full-width, half-width and composed characters."""

    def normalize_text(self, text: str) -> str:
        return unicodedata.normalize("NFKC", text)


class Lowercase:
    """Lower case, in every script that has case."""

    def normalize_text(self, text: str) -> str:
        return text.lower()
