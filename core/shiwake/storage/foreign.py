"""Saves and loads scikit-learn estimators with skops."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Set
from itertools import count
from pathlib import PurePath
from typing import Any

import skops.io

from shiwake.errors import ModelFileError

SCHEMA = "schema.json"


def dump_estimator(estimator: Any) -> bytes:
    try:
        data: bytes = skops.io.dumps(estimator)
    except (TypeError, ValueError) as error:
        raise ModelFileError(f"skops cannot save {type(estimator).__name__}: {error}") from error
    return _without_addresses(data)


def _without_addresses(data: bytes) -> bytes:
    """Number the objects and files that skops names by address, so that saving is repeatable."""
    source, result = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    numbers: defaultdict[object, int] = defaultdict(count(1).__next__)
    members = {}

    def renumber(node: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in node and "__id__" in node:
            node["__id__"] = numbers[node["__id__"]]
        if "__loader__" in node and isinstance(name := node.get("file"), str):
            node["file"] = f"{numbers[name]}{PurePath(name).suffix}"
            members[node["file"]] = source.read(name)
        return node

    members[SCHEMA] = json.dumps(json.loads(source.read(SCHEMA), object_hook=renumber)).encode()
    with zipfile.ZipFile(result, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return result.getvalue()


def load_estimator(data: bytes, trusted: Set[str]) -> Any:
    """Load an estimator, if the caller trusts its class and each type that skops does not."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    # Packed a second time, it would escape the limit on what a file unpacks to.
    if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
        raise ValueError("an estimator is compressed twice")
    schema = json.loads(archive.read(SCHEMA))
    own_type = f"{schema['__module__']}.{schema['__class__']}"
    needed = sorted({own_type, *skops.io.get_untrusted_types(data=data)})
    if not trusted >= set(needed):
        raise ModelFileError(
            "This model holds a scikit-learn estimator, whose contents shiwake cannot check. "
            f"If you trust where it came from, load it with trusted={needed!r}, "
            "or with --trust for each in the shell."
        )
    try:
        return skops.io.loads(data, trusted=needed)
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise ModelFileError(
            f"This model's {own_type} cannot be restored ({error}). "
            "It needs the packages that it was saved with, in the same versions."
        ) from error
