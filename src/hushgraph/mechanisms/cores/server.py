"""The protocols for core numbers and the densest subgraph, and the collector's side of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError
from hushgraph.kernels.deconvolution import blur
from hushgraph.mechanisms.cores.client import (
    GROWTH,
    STRETCH,
    RankedBefore,
    h_index_rounds,
    level_rounds,
    levels_a_group,
)
from hushgraph.mechanisms.degrees.client import Degrees, EarlierDegreesAmong
from hushgraph.mechanisms.degrees.server import estimate_edges, fit_counts
from hushgraph.mechanisms.local.protocol import Collector, LocalProtocol
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.nodes import NodeValues, Subgraph

_MOST_STRATA, _LEAST_STRATUM = 8, 500
_MOST_PASSES = 20


def local_cores(
    size: int, epsilon: Fraction, method: str = "h-index", passes: int = _MOST_PASSES
) -> LocalProtocol[NodeValues]:
    """Estimate each node's core number, with at most so many ``passes`` of h-indices.

    The graph is that among those who answered round 1. Whoever left later gets no value.
    """
    by_levels = _is_by_levels(method) or not size
    rounds = level_rounds(size, epsilon) if by_levels else h_index_rounds(size, epsilon, passes)

    def collect(collector: Collector) -> NodeValues:
        values = _levels(collector) if by_levels else _posterior(rounds, collector).best_guesses()
        named = collector.by_label(values, collector.answered[-1])
        return NodeValues("core_number", *named, collector.job.privacy)

    return LocalProtocol(list(zip(rounds)), collect)


def local_densest(
    size: int,
    epsilon: Fraction,
    method: str = "h-index",
    prefixes: tuple[type[Degrees], Fraction] = (RankedBefore, Fraction(1, 5)),
    counting: type[Degrees] = EarlierDegreesAmong,
    passes: int = _MOST_PASSES,
) -> LocalProtocol[Subgraph]:
    """Choose a set, and then count its ties afresh, at a twentieth of ε.

    By h-indices, the set is the best prefix of a ranking, and ``prefixes`` is the randomizer that
    measures them with its share. A trusted holder has randomizers that need less noise.
    Only those who reported on the ranking can be members.
    """
    by_levels, count, rest = _is_by_levels(method), counting(size, epsilon / 20), epsilon * 19 / 20
    prefix = prefixes[0](size, rest * prefixes[1])
    ranking = h_index_rounds(size, rest - prefix.epsilon, passes)

    def choose(collector: Collector) -> Bools:
        if by_levels:
            return (cores := _levels(collector)) == cores.max()
        # Values within the degrees' noise tell little, so up to there the index is just the degree.
        posterior = _posterior(ranking, collector, min(math.floor(30 / rest), size))
        order = np.argsort(-posterior.means() - posterior.reports / 1000, kind="stable")
        ranks = np.full(len(collector.roster), len(order), dtype=np.int32)
        ranks[np.flatnonzero(collector.answered[-1])[order]] = np.arange(len(order))
        reports, stayed = _ask(collector, ranks), np.flatnonzero(collector.answered[-1])
        order = np.argsort(ranks[stayed])
        chosen = np.zeros(len(ranks), dtype=bool)
        chosen[stayed[order][: densest_prefix(reports[order], prefix.noise)]] = True
        return chosen

    def collect(collector: Collector) -> Subgraph:
        chosen, privacy = choose(collector), collector.job.privacy
        reports, stayed = collector.ask(chosen, skip_to_last=True)["degree"], collector.answered[-1]
        is_total = len(reports) < stayed.sum()  # as a trusted holder gives it
        inside = estimate_edges(reports if is_total else reports[chosen[stayed]], count.noise, 1)
        inside = inside.plus(*_ties_of_leavers(inside.value, ~stayed[chosen]))
        roster, marks = collector.by_label(chosen, np.ones_like(chosen))
        members = tuple(roster.labels[index] for index in np.flatnonzero(marks).tolist())
        return Subgraph(members, inside.estimate(privacy, unit=len(members)), privacy)

    choice = level_rounds(size, rest) if by_levels else [*ranking, prefix]
    return LocalProtocol(list(zip([*choice, count])), collect)


def _is_by_levels(method: object) -> bool:
    if method not in ("h-index", "levels"):
        raise InputError(f"method must be 'h-index' or 'levels', not {method!r}.")
    return method == "levels"


def _posterior(rounds: Sequence[Degrees], collector: Collector, least: int = 0) -> Posterior:
    """Collect degrees and then h-indices, broadcasting no value below ``least``."""
    size = len(collector.roster)
    posterior = Posterior.of(_ask(collector), rounds[0].noise, size)
    # The absent keep the value 0, so no h-index counts them.
    present, values = len(posterior.reports), np.zeros(size, dtype=np.int32)
    for turn, part in enumerate(rounds[1:]):
        # Degrees overstate core numbers the most, so they are broadcast with some caution.
        told = posterior.as_neighbour(caution=0 if turn else 0.5)
        values[asked := collector.answered[-1]] = np.maximum(told, least)
        reports = _ask(collector, values)
        before = posterior.reports[collector.answered[-1][asked]]
        posterior = Posterior.of(reports, part.noise, present, before)
    return posterior


def _ask(collector: Collector, broadcast: Ints | None = None) -> Ints:
    """The reports of a round that the result can't do without."""
    if not len(reports := collector.ask(broadcast)["degree"]):
        raise InputError(f"Nobody answered round {len(collector.answered)}, so there is no result.")
    return reports


def _ties_of_leavers(of_stayers: float, left: Bools) -> tuple[float, float]:
    """Fill in the ties that the members who left would have counted, as dense as the others.

    The variance is such that the interval holds any number that they can have.
    """
    earlier = np.arange(len(left), dtype=np.float64)
    pairs, density = earlier[left].sum(), np.clip(of_stayers / max(earlier[~left].sum(), 1), 0, 1)
    return density * pairs, (max(density, 1 - density) * pairs / 1.96) ** 2


def _levels(collector: Collector) -> Ints:
    """Estimate each node's core number from the level at which it stops."""
    group = levels_a_group(size := len(collector.roster))
    levels, climbing = np.zeros(size, dtype=np.int64), np.ones(size, dtype=bool)
    for level in range(group**2):
        climbing = climbing & (collector.ask(climbing)["degree"] > GROWTH ** (level // group))
        if not climbing.any():
            break
        levels += climbing
    return np.rint(STRETCH * GROWTH ** np.maximum((levels + 1) // group - 1, 0)).astype(np.int64)


@dataclass(frozen=True)
class Posterior:
    """What one round's reports say of each node's true value, under a prior fitted to them."""

    reports: Ints
    table: Floats
    """For each distinct case, the chance of 0, and the moments −1, 1, 2 and 3 of max(value, 1)."""
    cases: Ints
    """Each node's column in ``table``."""

    @classmethod
    def of(
        cls, reports: Ints, noise: DiscreteLaplace, size: int, before: Ints | None = None
    ) -> Posterior:
        """Denoise values below ``size``. Nodes that reported alike ``before`` share a prior."""
        strata, ratio = np.zeros(len(reports), dtype=np.int64), math.exp(-1 / noise.scale)
        if before is not None:
            count = max(min(len(reports) // _LEAST_STRATUM, _MOST_STRATA), 1)
            edges = np.quantile(before, np.arange(1, count) / count)
            strata = np.searchsorted(edges, before)
        cases = np.clip(reports, 0, size - 1)
        tables: list[Floats] = []
        for stratum in np.flatnonzero(np.bincount(strata)):
            members = np.flatnonzero(strata == stratum)
            prior = fit_counts(cases[members], noise, size - 1)
            values = np.arange(len(prior))
            terms = [values == 0, *(np.maximum(values, 1.0) ** power for power in (-1, 1, 2, 3))]
            cases[members] += sum(table.shape[1] for table in tables)
            tables.append(np.array([blur(prior * t, ratio) for t in terms]) / blur(prior, ratio))
        return cls(reports, np.hstack(tables), cases)

    def means(self) -> Floats:
        """Each node's expected value."""
        return self.table[2][self.cases]

    def as_neighbour(self, caution: float) -> Ints:
        """Each node's value as its neighbours should take it, less ``caution`` deviations.

        A node is met as a neighbour in proportion to its value, which weights the mean upward.
        """
        _, _, first, second, third = self.table
        means = second / first
        deviations = np.sqrt(np.maximum(third / first - means**2, 0))
        return np.rint(np.maximum(means - caution * deviations, 1)).astype(np.int32)[self.cases]

    def best_guesses(self) -> Ints:
        """The g that makes g/value + value/g least on average, or 0 where that is likelier."""
        zero, inverse, first, _, _ = self.table
        guesses = np.where(zero > 0.5, 0, np.rint(np.sqrt(first / inverse)))
        return guesses.astype(np.int64)[self.cases]


def densest_prefix(reports: Ints, noise: DiscreteLaplace) -> int:
    """How many nodes to take, if each in turn reported its ties to those before it."""
    sizes = np.arange(1, len(reports) + 1)
    densities = np.minimum(np.cumsum(reports, dtype=np.float64) / sizes, (sizes - 1) / 2)
    # Short prefixes are the noisiest, and would win by luck without this handicap.
    return 1 + int(np.argmax(densities - 2 * np.sqrt(noise.variance / sizes)))
