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


def local_cores(size: int, epsilon: Fraction, method: str = "h-index") -> LocalProtocol[NodeValues]:
    """Estimate each node's core number."""
    by_levels = _is_by_levels(method) or not size
    rounds = (level_rounds if by_levels else h_index_rounds)(size, epsilon)

    def collect(collector: Collector) -> NodeValues:
        values = _levels(collector) if by_levels else _posterior(rounds, collector).best_guesses()
        return NodeValues("core_number", *collector.by_label(values), collector.job.privacy)

    return LocalProtocol([[part] for part in rounds], collect)


def local_densest(
    size: int,
    epsilon: Fraction,
    method: str = "h-index",
    prefixes: tuple[type[Degrees], Fraction] = (RankedBefore, Fraction(1, 5)),
    counting: type[Degrees] = EarlierDegreesAmong,
) -> LocalProtocol[Subgraph]:
    """Choose a set, and then count its ties afresh, at a twentieth of ε.

    By h-indices, the set is the best prefix of a ranking, and ``prefixes`` is the randomizer that
    measures them with its share. A trusted holder has randomizers that need less noise.
    """
    by_levels, count, rest = _is_by_levels(method), counting(size, epsilon / 20), epsilon * 19 / 20
    prefix = prefixes[0](size, rest * prefixes[1])
    ranking = h_index_rounds(size, rest - prefix.epsilon)

    def choose(collector: Collector) -> Bools:
        if by_levels:
            return (cores := _levels(collector)) == cores.max()
        # Values within the degrees' noise tell little, so up to there the index is just the degree.
        posterior = _posterior(ranking, collector, min(math.floor(30 / rest), size))
        order = np.argsort(-posterior.means() - posterior.reports / 1000, kind="stable")
        ranks = np.empty(len(order), dtype=np.int32)
        ranks[order] = np.arange(len(order))
        return ranks < densest_prefix(collector.ask(ranks)["degree"][order], prefix.noise)

    def collect(collector: Collector) -> Subgraph:
        chosen, privacy = choose(collector), collector.job.privacy
        reports = collector.ask(chosen, skip_to_last=True)["degree"]
        inside = estimate_edges(
            reports[chosen] if len(reports) > 1 else reports, count.noise, ends=1
        )
        roster, marks = collector.by_label(chosen)
        members = tuple(roster.labels[index] for index in np.flatnonzero(marks).tolist())
        return Subgraph(members, inside.estimate(privacy, unit=len(members)), privacy)

    choice = level_rounds(size, rest) if by_levels else [*ranking, prefix]
    return LocalProtocol([[part] for part in (*choice, count)], collect)


def _is_by_levels(method: object) -> bool:
    if method not in ("h-index", "levels"):
        raise InputError(f"method must be 'h-index' or 'levels', not {method!r}.")
    return method == "levels"


def _posterior(rounds: Sequence[Degrees], collector: Collector, least: int = 0) -> Posterior:
    """Collect degrees and then h-indices, broadcasting no value below ``least``."""
    posterior = Posterior.of(collector.ask()["degree"], rounds[0].noise)
    for turn, part in enumerate(rounds[1:]):
        # Degrees overstate core numbers the most, so they are broadcast with some caution.
        values = np.maximum(posterior.as_neighbour(caution=0 if turn else 0.5), least)
        posterior = Posterior.of(collector.ask(values)["degree"], part.noise, posterior)
    return posterior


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
        cls, reports: Ints, noise: DiscreteLaplace, before: Posterior | None = None
    ) -> Posterior:
        """Denoise a round. Nodes that reported alike ``before`` get a prior of their own."""
        size, ratio = len(reports), math.exp(-1 / noise.scale)
        strata = np.zeros(size, dtype=np.int64)
        if before is not None:
            count = max(min(size // _LEAST_STRATUM, _MOST_STRATA), 1)
            edges = np.quantile(before.reports, np.arange(1, count) / count)
            strata = np.searchsorted(edges, before.reports)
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
