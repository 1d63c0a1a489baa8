"""A synthetic graph: what is handed over, and how far to trust it."""

from __future__ import annotations

import os
from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.mechanisms.synthetic import files
from hushgraph.mechanisms.synthetic.drawing import Model, draw_ties
from hushgraph.mechanisms.synthetic.fidelity import (
    Figure,
    drawn_figures,
    measured_figures,
    unfitted,
)
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.fitting import fit_model
from hushgraph.mechanisms.synthetic.measurements import Caps, Measurements
from hushgraph.mechanisms.synthetic.weights import WeightModel
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.results.base import Displayed
from hushgraph.results.estimate import Estimate
from hushgraph.system.writing import new_file


@dataclass(frozen=True, eq=False)
class _Source:
    """What all the graphs of one spend share. It holds noisy and public values only."""

    nodes: tuple[Hashable, ...]
    group_names: tuple[Hashable, ...] | None
    model: Model
    weights: WeightModel | None
    measured: dict[str, Estimate]
    not_fitted: tuple[str, ...]
    caps: Caps | None
    privacy: Guarantee
    random: np.random.Generator

    def draw(self) -> SyntheticGraph:
        size, first, second = draw_ties(self.model, self.random)
        keys = np.sort(np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))
        ties = Ties(size, (keys >> 32).astype(np.int32), keys.astype(np.int32))
        between = self.model.blocks[ties.low] != self.model.blocks[ties.high]
        weights = self.weights.draw(between, self.random) if self.weights else None
        return SyntheticGraph(self, ties, weights)


def first_graph(
    measured: Measurements,
    labels: tuple[Hashable, ...] | None,
    group_names: tuple[Hashable, ...] | None,
    source: Randomness,
) -> SyntheticGraph:
    """Fit a model and draw from it. Without ``labels``, the nodes are shuffled and renamed."""
    # The result keeps the last generator, which can be run back. So it never sees the real order.
    fitting, shuffling, drawing = (np.random.default_rng(source.words(4)) for _ in range(3))
    model = fit_model(measured, fitting)
    if labels is None:
        model = model.reordered(shuffling.permutation(len(model.degrees)))
        labels = tuple(f"s{number + 1}" for number in range(len(model.degrees)))
    weights = WeightModel.of(measured)
    report = measured_figures(measured), unfitted(measured), measured.caps
    return _Source(
        labels, group_names, model, weights, *report, measured.ties.privacy, drawing
    ).draw()


@dataclass(frozen=True, eq=False, repr=False)
class SyntheticGraph(Displayed):
    """A made-up simple graph that resembles a sensitive one. All of it is safe to publish.

    No tie in it is a fact about anyone. Print it, or read `figures` and `not_fitted`, to see in
    what it resembles the true graph.
    """

    display_as = "synthetic"

    _source: _Source
    ties: Ties
    """Tie t joins ``nodes[ties.low[t]]`` and ``nodes[ties.high[t]]``."""
    weights: Floats | None
    """Each tie's weight, if ``max_weight`` was given."""

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels: s1, s2 and so on in a random order, unless the real ones were kept."""
        return self._source.nodes

    @property
    def privacy(self) -> Guarantee:
        """What this graph and all its samples cost together."""
        return self._source.privacy

    @cached_property
    def groups(self) -> dict[Hashable, Hashable] | None:
        """The group of each node that has one, if groups were given."""
        if (names := self._source.group_names) is None:
            return None
        blocks = zip(self.nodes, self._source.model.blocks.tolist(), strict=True)
        return {node: names[block] for node, block in blocks if block < len(names)}

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Each figure that was measured in the true graph, beside its value in this one."""
        drawn = drawn_figures(self.ties, self._source.model.blocks, self.weights)
        return {name: Figure(found, drawn[name]) for name, found in self._source.measured.items()}

    @property
    def not_fitted(self) -> tuple[str, ...]:
        """What this graph may get wrong, because nothing that was measured shows it."""
        return self._source.not_fitted

    def sample(self) -> SyntheticGraph:
        """Draw another graph on the same nodes from the same measurements. It costs nothing.

        Samples differ by the luck of the draw. They share the noise of the measurements, which
        the intervals of `figures` show.
        """
        return self._source.draw()

    def to_scipy(self) -> Any:
        """The symmetric adjacency matrix, as a sparse array in the order of `nodes`."""
        from scipy import sparse

        size, low, high = self.ties
        values = np.ones(len(low)) if self.weights is None else self.weights
        half = sparse.csr_array((values, (low, high)), shape=(size, size))
        return half + half.T

    def to_networkx(self) -> Any:
        """A ``networkx.Graph``, with any groups as ``group``, and any weights as ``weight``."""
        try:
            import networkx
        except ImportError:
            raise InputError("to_networkx needs networkx. Install it, or use to_scipy().") from None
        graph = networkx.Graph(**files.about(self.privacy))
        graph.add_nodes_from(self.nodes)
        networkx.set_node_attributes(graph, self.groups or {}, "group")
        ends = [map(self.nodes.__getitem__, side.tolist()) for side in self.ties[1:]]
        if self.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write a .graphml, .gexf or .csv file, and give the paths written.

        NAME.csv holds the ties, and NAME.nodes.csv beside it all the nodes, with their groups.
        """
        writers = files.writers(Path(path))
        with ExitStack() as drafts:
            opened = [drafts.enter_context(new_file(name, overwrite)) for name in writers]
            for file, write in zip(opened, writers.values(), strict=True):
                write(self, file)
        return list(writers)

    def to_dict(self) -> dict[str, Any]:
        """The size, the figures, any caps and the guarantee, for JSON. It leaves out the ties."""
        caps = self._source.caps
        return {
            "node_count": len(self.nodes),
            "tie_count": len(self.ties.low),
            "figures": {name: figure.to_dict() for name, figure in self.figures.items()},
            "not_fitted": list(self.not_fitted),
            **({"caps": caps._asdict()} if caps else {}),
            **self.privacy.to_dict(),
        }

    def __repr__(self) -> str:
        return f"<SyntheticGraph of {len(self.nodes):,} nodes and {len(self.ties.low):,} ties>"

    def __str__(self) -> str:
        rows = [("figure", "measured", "95% interval", "this graph")]
        rows += [(name.replace("_", " "), *figure.texts()) for name, figure in self.figures.items()]
        first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
        table = [
            "  ".join([name.ljust(first), *map(str.rjust, rest, others)]) for name, *rest in rows
        ]
        heading = f"A synthetic graph of {len(self.nodes):,} nodes ({self.privacy})"
        limits = [fill(f"- {limit}", 80, subsequent_indent="  ") for limit in self.not_fitted]
        return "\n".join([heading, "", *table, "", "Not fitted, so not to be trusted:", *limits])
