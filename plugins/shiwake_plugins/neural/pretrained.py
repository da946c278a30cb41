"""Load a pretrained model without running its code, and store its files in a model file."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import shiwake

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SAFE_SUFFIXES = {".json", ".model", ".safetensors", ".txt", ".codes", ".jinja"}
"""Settings, vocabularies, weights and chat templates. No library unpickles or imports these.

transformers renders a template in Jinja's sandbox, as it does one that a JSON file holds.
"""
BUILT_IN_LAYERS = {"attn_implementation": None, "experts_implementation": None}
"""Overrides a model's configuration, which could name kernels to download and run."""

TORCH_LOCK = threading.RLock()
"""Tokenizers and torch's seed are shared state, and one network already uses every core."""

PackedFiles = Mapping[str, bytes]


def require_extra(component: str) -> None:
    if not all(map(find_spec, ["torch", "transformers", "sentence_transformers"])):
        raise shiwake.MissingDependencyError(
            f"The {component} needs the transformers extra. "
            'In your clone of shiwake, run pip install ".[transformers]"'
        )


def checked_name(model: str | os.PathLike[str]) -> str:
    if not (isinstance(model, str | os.PathLike) and model):
        raise ValueError(f"model must be a name or a folder, not {model!r}.")
    return os.fspath(model)


def check_vocabulary(tokenizer: Any) -> None:
    """Refuse the empty tokenizer that transformers makes for a folder that has none."""
    special = getattr(tokenizer, "all_special_tokens", None)
    if special and len(tokenizer) <= len(special):
        raise ValueError("It has no vocabulary. Save its tokenizer there too.")


@contextmanager
def loading_errors(model: str) -> Iterator[None]:
    """Turn any failure to load a model inside this block into one `SettingsError`."""
    try:
        with _quietly():
            yield
    except shiwake.ShiwakeError:
        raise
    except Exception as error:  # The libraries raise a dozen types between them.
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "It brings code of its own, which shiwake never runs."
        raise shiwake.SettingsError(
            f"Cannot open {model!r} as a folder, or as a model on the Hugging Face Hub. {cause}"
        ) from error


def pack(*savers: Callable[[str], object]) -> PackedFiles:
    """Run each saver on a temporary folder, and return the files that have safe suffixes."""
    with TemporaryDirectory() as folder, _quietly():
        for save in savers:
            save(folder)
        paths = sorted(path for path in Path(folder).rglob("*") if path.suffix in SAFE_SUFFIXES)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@contextmanager
def unpacked(files: PackedFiles) -> Iterator[str]:
    """Write the files to a temporary folder that lasts as long as this block."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, _quietly():
        root = Path(folder).resolve()
        for name, data in files.items():
            path = (root / name).resolve()
            if root not in path.parents or path.suffix not in SAFE_SUFFIXES:
                raise ValueError(f"a network has no file such as {name!r}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        yield folder


def choose_device(device: str | None) -> str:
    """The named device or, by default, a GPU if there is one."""
    import torch

    device = device or str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    try:
        torch.empty(0, device=device)
    except (AssertionError, RuntimeError) as error:
        raise shiwake.SettingsError(f"This machine has no device {device!r}.") from error
    return device


def device_after_loading(device: str | None) -> str | None:
    """The device that a saved model names, or None if this machine lacks it."""
    try:
        return choose_device(device)
    except shiwake.SettingsError:
        return None


def replace_surrogates(text: str) -> str:
    """Hugging Face's tokenizers refuse lone surrogates."""
    return text.encode(errors="replace").decode()


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the warnings of transformers about dropped layers, and its progress bars."""
    from transformers.utils import logging

    with TORCH_LOCK:
        verbosity = logging.get_verbosity()
        hook = logging.set_tqdm_hook(
            lambda bar, arguments, options: bar(*arguments, **options | {"disable": True})
        )
        logging.set_verbosity_error()
        try:
            yield
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)
