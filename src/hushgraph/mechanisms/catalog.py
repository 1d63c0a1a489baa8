"""Every statistic. The command line, `evaluate` and `audit` find them here."""

from __future__ import annotations

import pkgutil
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.mechanisms.statistic import Statistic

# Each public function's name, and its `Statistic`. They load on first use, to keep --help quick.
CATALOG = {
    "triangles": "triangles.statistics:TRIANGLES",
    "edges": "degrees.statistics:EDGES",
    "stars": "degrees.statistics:STARS",
    "transitivity": "summary.statistics:TRANSITIVITY",
    "four_cycles": "cycles.statistics:FOUR_CYCLES",
    "degrees": "degrees.statistics:DEGREES",
    "degree_distribution": "degrees.statistics:DEGREE_DISTRIBUTION",
    "core_numbers": "cores.statistics:CORE_NUMBERS",
    "densest_subgraph": "cores.statistics:DENSEST_SUBGRAPH",
}
_OTHER_NAMES = {"4_cycles": "four_cycles", "cores": "core_numbers", "k_stars": "stars"}


def statistic_name(text: str, choices: Collection[str] = CATALOG) -> str:
    """Find a statistic, whatever the letter case, and with underscores or hyphens."""
    name = str(text).lower().replace("-", "_")
    if (name := _OTHER_NAMES.get(name, name)) not in choices:
        raise InputError(f"There is no statistic {text!r}. Choose from {listed(choices)}.")
    return name


def listed(names: Iterable[str]) -> str:
    """Names as the command line spells them."""
    return ", ".join(names).replace("_", "-")


def find_statistic(name: str) -> Statistic:
    """Load a statistic of the catalog."""
    return pkgutil.resolve_name(f"hushgraph.mechanisms.{CATALOG[name]}")
