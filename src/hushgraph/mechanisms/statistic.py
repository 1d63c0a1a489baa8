"""A statistic as a value, and the help that its public function shares with the others."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from hushgraph.mechanisms.releasing import Planners, release
from hushgraph.results.estimate import Estimate

Function = TypeVar("Function", bound=Callable[..., Any])

NAMES_PEOPLE = (
    "It says something about each person by name, and noise that hid all of a person's ties would "
    "leave nothing of that. The degree distribution and the counts can protect a person."
)
BY_ROUNDS: dict[str, dict[str, Any]] = {
    "central": {},
    "two-rounds": {"model": "local", "rounds": 2},
    "one-round": {"model": "local", "rounds": 1},
}
"""The variants of a count that has a local protocol of one round, and one of two."""

_SHARED_HELP = {
    "graph": "From `read_graph` or `as_graph`.",
    "epsilon": "The privacy loss to spend, over all that is sent or published. Less is more "
    "private; 1 is common.",
    "model": '"central" if the caller may see the graph. "local" runs, in this process, the '
    "protocol in which each node adds its own noise.",
    "protect": '"tie" protects any one tie. "person" protects all the ties of any one person at '
    "once, in the central model. Each person then counts only up to a cap, which the result names: "
    "the error and the interval are those of the capped figure, and the whole one may be higher.",
    "max_degree": 'With ``protect="person"``, a public bound on the ties of one person. Otherwise '
    "part of ε chooses the cap. Privacy holds even if the bound is wrong.",
    "max_download": "In two local rounds, the most bytes that a node may read. Less traffic means "
    "more error.",
    "max_weight": "Count weights, each pair's clipped to this public bound. Otherwise each tie "
    "counts once.",
    "cluster": "A Dask client, or a scheduler's address, to run on. Its workers see true ties.",
    "ledger": "A `Ledger` to charge. If too little is left, nothing is spent or returned.",
    "insecure_seed": "An `InsecureSeed`, for repeatable experiments. It voids the guarantee.",
}


@dataclass(frozen=True)
class Statistic:
    """One line of the catalog."""

    title: str
    """Its name in a ledger and in messages."""
    exact: Callable[..., Any]
    """Maps a graph to the true value, which is not for publication."""
    plans: Planners
    """How to plan it, for each unit and model that it supports."""
    result: type = Estimate
    variants: Mapping[str, Mapping[str, Any]] | None = None
    """The options that `evaluate` compares, by name. By default it compares the models."""
    why_only_ties: str = "It has no method that protects a person."
    """What to tell someone who asks to protect a person, where no plan does."""

    def release(self, **arguments: Any) -> Any:
        """Call `release` with the arguments of the public function."""
        return release(self.title, self.plans, why_only_ties=self.why_only_ties, **arguments)


def with_shared_help(function: Function) -> Function:
    """Write out the common parameters, where a docstring has a line such as ``$graph $epsilon``."""

    def explain(line: re.Match[str]) -> str:
        entries = [(name, _SHARED_HELP[name]) for name in line[0].replace("$", "").split()]
        wrap = partial(textwrap.fill, width=92, initial_indent="    ", subsequent_indent="    ")
        return "\n".join(f"{name}\n{wrap(text)}" for name, text in entries)

    function.__doc__ = re.sub(r"(?m)^\$.*", explain, inspect.cleandoc(function.__doc__ or ""))
    return function
