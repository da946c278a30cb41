"""What an audit gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

from shiwake._util import notebook
from shiwake._util.wording import counted

Reason = Literal["unlikely label", "rare label", "copies disagree"]


class Suspect(NamedTuple):
    """A row whose label is in doubt.

    Attributes:
        position: Its index among the texts, from 0.
        label: The label that it was given or, for multi-label data, a list. So is `suggested`.
        doubt: From 0 to 1. It ranks the rows, and overstates the chance that the label is wrong.
        reason: "rare label" if too few texts have the label to learn it from, as with a typo;
            "copies disagree" if the same text has another label elsewhere; else "unlikely label".
    """

    position: int
    label: Any
    suggested: Any
    doubt: float
    reason: Reason
    text: str


@dataclass(frozen=True, repr=False)
class Audit(Sequence[Suspect]):
    """The suspects, worst first. `pandas.DataFrame(audit)` makes a table of them.

    Attributes:
        conflicts: For each text whose copies differ in their labels, the positions of them all.
    """

    suspects: list[Suspect]
    conflicts: list[list[int]]

    @overload
    def __getitem__(self, index: int) -> Suspect: ...

    @overload
    def __getitem__(self, index: slice) -> list[Suspect]: ...

    def __getitem__(self, index: int | slice) -> Suspect | list[Suspect]:
        return self.suspects[index]

    def __len__(self) -> int:
        return len(self.suspects)

    def to_dict(self) -> dict[str, Any]:
        """As plain data that JSON can hold."""
        return {"suspects": [each._asdict() for each in self], "conflicts": self.conflicts}

    def _repr_html_(self) -> str:
        rows = [
            each._replace(label=str(each.label), suggested=str(each.suggested)) for each in self
        ]
        found = f"The labels of {counted(len(self), 'row')} are in doubt, worst first."
        return notebook.display(notebook.paragraphs([found]), notebook.table(Suspect._fields, rows))

    def __repr__(self) -> str:
        conflicts = counted(len(self.conflicts), "conflict")
        return f"<Audit with {counted(len(self), 'suspect')} and {conflicts}>"
