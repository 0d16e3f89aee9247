from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class SqlResult:
    """What one SQL statement gave."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    """Each cell is None, an int, a float or a str."""
    changed: int = 0
    """How many rows were inserted, updated or deleted."""
    spawned: list[int] = field(default_factory=list)
    """The entities that an INSERT INTO entities made."""

    def to_pandas(self) -> pandas.DataFrame:
        """Return the rows as a data frame.

        Integers that are mixed with NULL get the type Int64, since floats would round handles.
        """
        import pandas  # It takes long to load, and many scripts do without it.

        columns = {}
        for position in range(len(self.columns)):
            cells = [row[position] for row in self.rows]
            has_gaps = set(map(type, cells)) == {int, type(None)}
            columns[position] = pandas.Series(cells, dtype="Int64" if has_gaps else None)
        return pandas.DataFrame(columns).set_axis(self.columns, axis="columns")
