"""Which morphemes become tokens, and in what form."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple
from functools import cached_property
from typing import Any

from shiwake.data.tokens import Token
from shiwake.errors import SettingsError
from shiwake.plugin.morphology.words import Morpheme, UserWord

_CONTENT_CLASSES = ("名詞", "動詞", "形容詞", "副詞", "感動詞", "接頭詞")
_OTHER_CLASSES = ("助詞", "助動詞", "連体詞", "接続詞", "記号", "フィラー", "その他")
# Content is what is left without these, so that a user dictionary's own tags are content too.
_FUNCTION_TAGS = (*_OTHER_CLASSES, "名詞,非自立", "名詞,代名詞", "動詞,非自立", "動詞,接尾")
_NEGATIONS = frozenset({"ない", "無い", "ぬ", "ん", "まい"})


class IpadicTokenizer(ABC):
    """The options and the saving of a Japanese tokenizer. A subclass supplies `analyze`.

    Args:
        base_forms: Whether to give dictionary forms: 行く for 行っ.
        parts_of_speech: What to keep: "content" for content words and negation, "all", or a list
            of IPADIC tags, whole or in part, such as ["名詞,固有名詞", "動詞"].
        user_dictionary: A CSV file of more words. A saved model carries them, and needs no file.
    """

    languages = frozenset({"ja"})
    saved_files = ("user_dictionary",)

    def __init__(
        self,
        base_forms: bool = True,
        parts_of_speech: str | Collection[str] = "content",
        user_dictionary: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(base_forms, bool):
            raise SettingsError(f"base_forms must be true or false, not {base_forms!r}.")
        if not isinstance(user_dictionary, str | os.PathLike | None):
            raise SettingsError(
                f"user_dictionary must be the path of a CSV file, not {user_dictionary!r}."
            )
        _check_parts_of_speech(parts_of_speech, own_tags=user_dictionary is not None)
        self.base_forms = base_forms
        self.parts_of_speech = parts_of_speech
        self.user_dictionary = None if user_dictionary is None else os.fspath(user_dictionary)

    @abstractmethod
    def analyze(self, text: str) -> Iterable[tuple[int, Morpheme]]:
        """Each morpheme other than white space, with where it starts in the text."""

    def tokenize(self, text: str) -> Iterator[Token]:
        for start, morpheme in self.analyze(text):
            if form := self.form(morpheme):
                yield Token(form, start, start + len(morpheme.surface))

    def form(self, morpheme: Morpheme) -> str | None:
        """The token that the options make of a morpheme, or None if they drop it."""
        if not self._keeps(morpheme):
            return None
        return morpheme.base_form if self.base_forms else morpheme.surface

    @cached_property
    def user_words(self) -> tuple[UserWord, ...]:
        """Read on first use, because a loaded model gets them from `set_state` instead."""
        if self.user_dictionary is None:
            return ()
        from shiwake.plugin.morphology.dictionary_file import read_entries

        return tuple(read_entries(self.user_dictionary))

    def get_state(self) -> dict[str, Any]:
        return {"entries": list(map(astuple, self.user_words))}

    def set_state(self, state: dict[str, Any]) -> None:
        try:
            self.user_words = tuple(UserWord(*fields) for fields in state["entries"])
        except (KeyError, TypeError) as error:
            raise ValueError(f"the user dictionary is damaged: {error}") from error

    def __getstate__(self) -> dict[str, Any]:
        # A worker on another machine may not have the file.
        return {**vars(self), "user_words": self.user_words}

    def _keeps(self, morpheme: Morpheme) -> bool:
        tag = morpheme.part_of_speech
        if self.parts_of_speech == "all":
            return True
        if self.parts_of_speech != "content":
            return tag.startswith(tuple(self.parts_of_speech))
        if tag.startswith("助動詞"):
            return morpheme.base_form in _NEGATIONS
        return not tag.startswith(_FUNCTION_TAGS)


def _check_parts_of_speech(given: object, *, own_tags: bool) -> None:
    if given in ("content", "all"):
        return
    classes = _CONTENT_CLASSES + _OTHER_CLASSES
    tags = given if isinstance(given, list | tuple | set | frozenset) else ()
    if not tags or not all(
        isinstance(tag, str) and (own_tags or tag.split(",")[0] in classes) for tag in tags
    ):
        raise SettingsError(
            f"parts_of_speech cannot be {given!r}. The choices are 'content', 'all', or a list of "
            f"tags such as ['名詞,固有名詞', '動詞'] that start with one of: {', '.join(classes)}."
        )
