"""What `drift` gives."""

from typing import Any


class Drift(dict[str, Any]):
    """A dict of plain data, which `json.dumps` takes. docs/reference/drift.md lists its keys.

    `labels` and `new_groups` are lists of records, which `pandas.DataFrame` takes.
    """

    def __str__(self) -> str:
        from shiwake.reports.drift import summary

        return "\n".join([*summary(self), *self["lacks"]])

    def _repr_html_(self) -> str:
        from shiwake.reports.drift import notebook_html

        return notebook_html(self)
