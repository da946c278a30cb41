"""Labels that are only the groups of `discover`, and so are no evidence of a model's accuracy."""

import shiwake
from shiwake.errors import DataError

GROUP_COLUMNS = ("group", "group_keywords")
UNCHECKED = "The labels are groups from discover that nobody has checked"
UNMEASURED = f"{UNCHECKED}, so the accuracy is unknown."


def are_groups(data: shiwake.Dataset) -> bool:
    """Whether the labels are from the column that `discover` added, under any number."""
    group, keywords = GROUP_COLUMNS
    added = (name for name in data.label_columns if name.startswith(group))
    return any(keywords + name.removeprefix(group) in data.columns for name in added)


def leave_unmeasured(
    model: shiwake.TextClassifier, data: shiwake.Dataset, validation: object
) -> bool:
    """Turn validation off if the only rows to hold out have groups. Gives whether it did."""
    if validation or not are_groups(data):
        return False
    if model.settings.promises:
        raise DataError(
            f"{UNCHECKED}, so they can vouch for no precision or recall. Label some rows with "
            "`shiwake label`, and train on those or give them as --validation."
        )
    model.validate = False
    return True
