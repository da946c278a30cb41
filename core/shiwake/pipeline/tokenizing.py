"""Running a tokenizer over many texts, in worker processes where that pays."""

from collections.abc import Iterable
from functools import partial

from shiwake._util.cluster import current_cluster
from shiwake._util.parallel import in_processes, in_threads, split_texts
from shiwake._util.progress import track
from shiwake.config.component import TokenizerComponent
from shiwake.data.tokens import Token, Tokens
from shiwake.errors import PluginError

SLICE_CHARACTERS = 1_000_000
SLICE_SECONDS = 0.25
SLICES_WORTH_WORKERS = 10
ASSUMED_CHARACTERS_PER_SECOND = 1_000_000


def tokenize(tokenizer: TokenizerComponent, texts: list[str], n_jobs: int | None) -> Tokens:
    if len(texts) < 2:
        return _tokenize_slice(tokenizer, texts)
    speed = tokenizer.capabilities.characters_per_second
    if speed is None and not tokenizer.capabilities.tokenize_batch:
        # Nothing says that it can be sent to a worker, so it goes only if the user asks.
        speed, n_jobs = ASSUMED_CHARACTERS_PER_SECOND, n_jobs or 1
    size = int(speed * SLICE_SECONDS) if speed else SLICE_CHARACTERS
    slices = [texts[first:end] for first, end in split_texts(texts, size)]
    work = partial(_tokenize_slice, tokenizer)
    if tokenizer.capabilities.releases_gil and not current_cluster():
        parts = in_threads(work, slices, len(slices), n_jobs)
    else:
        is_worth_it = speed is not None and len(slices) >= SLICES_WORTH_WORKERS
        parts = in_processes(work, slices, n_jobs if is_worth_it else 1)
    return Tokens.concatenate(list(track(parts, "Tokenizing", len(slices))))


def _tokenize_slice(tokenizer: TokenizerComponent, texts: list[str]) -> Tokens:
    if not (tokenize_batch := tokenizer.capabilities.tokenize_batch):
        return Tokens.from_lists(_strings(tokenizer, text) for text in texts)
    tokens = tokenize_batch(texts)
    try:
        return tokens.validated(len(texts))
    except (AttributeError, TypeError, ValueError) as error:
        raise PluginError(f"The {tokenizer} gave unsound Tokens: {error}.") from error


def _strings(tokenizer: TokenizerComponent, text: str) -> Iterable[str]:
    tokens = tokenizer.instance.tokenize(text)
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise PluginError(f"The {tokenizer} gave a {type(tokens).__name__}, not a list of tokens.")
    for token in tokens:
        if not isinstance(token, str | Token):
            raise PluginError(f"The {tokenizer} gave {token!r}, not a string or a shiwake.Token.")
        yield token if isinstance(token, str) else token.text
