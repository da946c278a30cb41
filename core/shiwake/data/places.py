"""Says where a row is, as a person would look for it."""

from shiwake.data.dataset import Dataset


def origin_of(data: Dataset, position: int, *, with_file: bool = True) -> str:
    """The row's file and sheet, as far as it has them: "ledger.xlsx, sheet 'May'"."""
    file = data.files[position] if with_file and data.files else None
    sheet = data.sheets[position] if data.sheets else None
    return ", ".join(filter(None, [file, sheet and f"sheet {sheet!r}"]))
