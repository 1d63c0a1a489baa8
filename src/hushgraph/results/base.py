"""What results share: drawing themselves in a notebook, and laying themselves out as a table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee


class Displayed:
    """A result that the macro named by ``display_as`` draws."""

    display_as: ClassVar[str]

    def _repr_html_(self) -> str:
        from hushgraph.display.pages import fragment

        return fragment(self.display_as, self)


class Tabular(Displayed, ABC):
    """Named columns of one length, and their guarantee."""

    display_as = "columns"

    privacy: Guarantee

    @abstractmethod
    def columns(self) -> dict[str, Any]:
        """The columns by name, which any library of data frames accepts."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result and its guarantee, for JSON."""

    def facts(self) -> dict[str, str]:
        """What a reader should know besides the columns, as text."""
        return {}

    def rows(self) -> list[dict[str, Any]]:
        """One mapping for each row."""
        columns = self.columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_frame(self) -> Any:
        """The columns as a pandas data frame."""
        try:
            import pandas
        except ImportError:
            raise InputError("to_frame needs pandas. Install it, or use columns().") from None
        return pandas.DataFrame(self.columns())
