"""Other people's scikit-learn estimators, which go through skops."""

import io
import json
import zipfile
from collections.abc import Set
from typing import Any

import skops.io

from shiwake.errors import ModelFileError


def dump_estimator(estimator: Any) -> bytes:
    try:
        data: bytes = skops.io.dumps(estimator)
    except (TypeError, ValueError) as error:
        raise ModelFileError(f"skops cannot save {type(estimator).__name__}: {error}") from error
    return data


def load_estimator(data: bytes, trusted: Set[str]) -> Any:
    """Load an estimator, if the caller trusts its class and each part that skops doubts."""
    schema = json.loads(zipfile.ZipFile(io.BytesIO(data)).read("schema.json"))
    own_type = f"{schema['__module__']}.{schema['__class__']}"
    needed = sorted({own_type, *skops.io.get_untrusted_types(data=data)})
    if not trusted >= set(needed):
        raise ModelFileError(
            "This model holds a scikit-learn estimator, whose contents shiwake cannot check. "
            f"If you trust where it came from, load it with trusted={needed!r}, "
            "or with --trust for each in the shell."
        )
    return skops.io.loads(data, trusted=needed)
