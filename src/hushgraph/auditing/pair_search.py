"""Find the neighbouring graphs on which a function leaks most. A bad choice costs only power."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.auditing import neighbours, person_pairs
from hushgraph.auditing.digits import lowest_bit
from hushgraph.auditing.empirical import MIN_TRIALS, Audit, audit_pair, paired_runs, sample_of
from hushgraph.auditing.neighbours import MOST_FOR_ALL_SHAPES, Pair
from hushgraph.auditing.sample import Sample
from hushgraph.auditing.search import differences
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.system.workers import with_progress

_LEAST_RUNS = 32
_HEATS = (2.5, 1.25)  # the runs in each, as a multiple of the trials
_FINALISTS, _PAIRS_FOR_A_PLACE = 8, 14
_SHARE_OF_A_FINALIST = 0.2


class Space(NamedTuple):
    """The neighbours under one unit of privacy."""

    sizes: Sequence[int]
    """The numbers of nodes that are searched by default."""
    candidates: Callable[[Sequence[int]], Iterator[Pair]]
    widest: Callable[[int], Pair]
    """The pair of a size that moves common statistics the most."""


SPACES = {
    "tie": Space((3, 4, 5, 6, 40), neighbours.candidates, neighbours.shared_neighbours),
    "person": Space((3, 4, 5, 40, 200), person_pairs.candidates, person_pairs.hub_of_clique),
}


def search_pairs(
    function: Callable[[Graph], object],
    space: Space,
    trials: int,
    delta: float,
    confidence: float,
) -> Audit:
    """Narrow the pairs down in heats, and audit the last few on runs that had no part in that.

    Those few share the risk, so the largest of their bounds holds at the stated confidence.
    """
    run = _Guarded(function)
    pairs = _workable(run, space, max(int(_HEATS[0] * trials) // _LEAST_RUNS, _LEAST_RUNS))
    working, tried = {pair[0].size for pair in pairs}, len(pairs)
    kept = max(tried // _PAIRS_FOR_A_PLACE, 2 * _FINALISTS), _FINALISTS
    for budget, places in zip(_HEATS, kept, strict=True):
        pairs = _heat(run, pairs, int(budget * trials), places)
    runs = max(int(_SHARE_OF_A_FINALIST * trials), MIN_TRIALS)
    finalists = [_audited(run, pair, runs, delta, 0.9) for pair in pairs]
    chosen = _best_of_two_kinds(finalists)
    if (largest := max(working)) > MOST_FOR_ALL_SHAPES:
        # Too little noise for a large sensitivity may be too faint to win a heat.
        chosen.append(space.widest(largest))
    chosen = list({str(neighbours.ties_of(pair)): pair for pair in chosen}.values())
    each = 1 - (1 - confidence) / len(chosen)
    found = [_audited(run, pair, trials, delta, each) for pair in chosen]
    return dataclasses.replace(
        max(found, key=lambda audit: audit.epsilon_lower_bound),
        confidence=confidence,
        pairs_tried=tried,
        failed_sizes=tuple(sorted(set(space.sizes) & run.failed_sizes - working)),
    )


class _Guarded:
    """A function whose exceptions are outputs, since whoever sees one learns from it."""

    def __init__(self, function: Callable[[Graph], object]) -> None:
        self._function = function
        self.error: Exception | None = None
        self.failed_sizes: set[int] = set()

    def __call__(self, graph: Graph) -> object:
        self.error = None
        try:
            return self._function(graph)
        except Exception as error:
            self.error = error
            self.failed_sizes.add(graph.size)
            return {f"raised {type(error).__name__}": 1}

    def works_on(self, graph: Graph) -> bool:
        self(graph)
        return self.error is None


def _workable(run: _Guarded, space: Space, most: int) -> list[Pair]:
    """The first pairs on which the function does not just fail."""
    usable = (pair for pair in space.candidates(space.sizes) if any(map(run.works_on, pair)))
    if pairs := list(itertools.islice(usable, most)):
        return pairs
    raise InputError(
        f"The function failed on every graph of {', '.join(map(str, space.sizes))} nodes, "
        f"last with {type(run.error).__name__}: {run.error}. If it needs another size, give "
        "--size (sizes=). If it needs other labels, give --graph and --tie (two graphs, in Python)."
    ) from run.error


def _heat(run: _Guarded, pairs: list[Pair], budget: int, places: int) -> list[Pair]:
    """Keep the leaders of each kind of difference, in their old order.

    One ranking would not do. A shift is easier to see than a change of spread, and yet a sound
    mechanism shifts, while no ε covers a change of spread.
    """
    if len(pairs) <= places:
        return pairs
    runs = max(budget // len(pairs), _LEAST_RUNS)
    measured = (_differences(run, pair, runs) for pair in pairs)
    merits = np.array(list(with_progress(measured, len(pairs), "Searching")))
    leaders = np.argsort(-merits, axis=0, kind="stable").ravel().tolist()
    return [pairs[place] for place in sorted(list(dict.fromkeys(leaders))[:places])]


def _differences(run: _Guarded, pair: Pair, runs: int) -> Floats:
    _, sample = sample_of(paired_runs(run, pair, runs), runs)
    with np.errstate(all="ignore"):
        shift, spread, outside, *digits = (
            merit.max(initial=0) for merit in differences(sample, sample.varying)
        )
        return np.array([spread, _change_of_grid(sample), shift, outside, max(digits)])


def _change_of_grid(sample: Sample) -> float:
    """How far the lowest set bit moves. Its mean shows float noise sooner than its histogram."""
    bits = lowest_bit(sample.table[:, sample.varying])
    moves = np.abs(bits[0::2].mean(axis=0) - bits[1::2].mean(axis=0))
    return float((moves / (bits.std(axis=0) + 1)).max(initial=0))


def _audited(run: _Guarded, pair: Pair, trials: int, delta: float, confidence: float) -> Audit:
    return dataclasses.replace(audit_pair(run, pair, trials, delta, confidence), pair=pair)


def _best_of_two_kinds(finalists: list[Audit]) -> list[Pair]:
    """A leak in the tails grows with the runs, so a runner-up of another kind may yet win."""
    best: dict[str, Pair] = {}
    for found in sorted(finalists, key=_merit, reverse=True):
        assert found.pair
        best.setdefault(found.kind, found.pair)
    return list(best.values())[:2]


def _merit(found: Audit) -> float:
    """A small pair can be checked by hand, so a large one must be clearly better."""
    is_large = found.pair and found.pair[0].size > MOST_FOR_ALL_SHAPES
    return found.epsilon_lower_bound * (0.9 if is_large else 1)
