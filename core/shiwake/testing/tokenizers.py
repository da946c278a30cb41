"""The checks of tokenizers."""

from shiwake.data.rows import Rows
from shiwake.data.tokens import Token
from shiwake.testing.outcomes import checks, require
from shiwake.testing.subjects import ModelSubject


@checks(
    "tokenize_batch",
    "tokenize_batch must give the very tokens that tokenize does.",
    when=lambda subject: subject.has("tokenize_batch"),
)
def tokenize_batch(subject: ModelSubject) -> None:
    def one_by_one(rows: Rows) -> list[list[str]]:
        tokenized = map(subject.unfitted.instance.tokenize, rows)
        return [[x.text if isinstance(x, Token) else x for x in tokens] for tokens in tokenized]

    subject.require_same(one_by_one, "from tokenize")


@checks(
    "spans",
    "Give a token that is not a piece of the text as shiwake.Token(text, start, end), where "
    "start and end count characters, so that explanations can point to it.",
)
def spans(subject: ModelSubject) -> None:
    for text in subject.questions:
        for token in subject.unfitted.instance.tokenize(text):
            if isinstance(token, Token):
                require(
                    0 <= token.start <= token.end <= len(text),
                    f"{token} is not within the {len(text)} characters of {text[:30]!r}",
                )
            elif text in subject.examples.questions:  # It may well repair an odd one.
                require(token.casefold() in text.casefold(), f"{token!r} is not in {text[:80]!r}")
