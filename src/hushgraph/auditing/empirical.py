"""A lower bound on ε, from runs on two neighbouring inputs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import betaincinv

from hushgraph.arrays import Bools, Floats
from hushgraph.auditing.layout import MOST_CELLS, Layout
from hushgraph.auditing.neighbours import Pair, describe, ties_of
from hushgraph.auditing.outputs import Parts, flatten
from hushgraph.auditing.sample import Sample
from hushgraph.auditing.search import Kind, Proposal, propose
from hushgraph.system.workers import with_progress

Input = TypeVar("Input")

MIN_TRIALS, MAX_TRIALS = 8, 10_000_000
_CELLS_AT_ONCE = 500_000
_MOST_TO_LEARN, _MOST_TO_CHOOSE = 25_000, 100_000
# In deviations. The first keeps a lucky threshold from winning; the second is for a faint leak.
_CAUTIONS = (3.5, 2.0)
_SIMPLER_WINS_WITHIN = 0.02


@dataclass(frozen=True)
class Audit:
    """What an audit found. It can refute a claim, and never proves one."""

    epsilon_lower_bound: float
    """With probability ``confidence``, the function is not (ε, δ)-private for any smaller ε."""
    delta: float
    confidence: float
    trials: int
    kind: Kind
    test: str
    """The event that told the inputs apart best."""
    held_out: int
    """The runs on each input that measured the test, and had no part in choosing it."""
    hits_a: int
    hits_b: int
    pair: Pair | None = None
    """The graphs that a search found: they differ in one tie, or in those of one person."""
    pairs_tried: int = 1
    failed_sizes: tuple[int, ...] = ()
    """The numbers of nodes that a search left out, since the function always raised there."""

    def refutes(self, epsilon: float) -> bool:
        """Whether a claim of this ε is false, at the audit's δ and confidence."""
        return self.epsilon_lower_bound > epsilon

    def to_dict(self) -> dict[str, Any]:
        """The fields, for JSON."""
        return vars(self) | {
            "pair": self.pair and ties_of(self.pair),
            "failed_sizes": list(self.failed_sizes),
        }

    def __str__(self) -> str:
        return (
            f"ε ≥ {self.epsilon_lower_bound:.3f} at δ={self.delta:g}, with "
            f"{100 * self.confidence:g}% confidence: {self.test} in {self.hits_a:,} and "
            f"{self.hits_b:,} of {self.held_out:,} runs"
        ) + (f", on {describe(self.pair)}" if self.pair else "")


class _Test(NamedTuple):
    merit: float
    proposal: Proposal
    threshold: float
    above: bool
    likelier: int

    def hits(self, table: Floats) -> Bools:
        scores = self.proposal.score.of(table)
        return scores >= self.threshold if self.above else scores <= self.threshold

    def __str__(self) -> str:
        return f"{self.proposal.score.name} {'≥' if self.above else '≤'} {self.threshold:z.6g}"


def audit_pair(
    run: Callable[[Input], object],
    inputs: tuple[Input, Input],
    trials: int,
    delta: float,
    confidence: float,
) -> Audit:
    """Learn tests on a quarter of the runs, choose one on the next, and measure it on the rest."""
    runs = with_progress(paired_runs(run, inputs, trials), trials, "Auditing")
    layout, proposals, learnt = _learn(runs, min(trials // 4, _MOST_TO_LEARN))
    choosing = min(trials // 2 - learnt, _MOST_TO_CHOOSE)
    test = _choose(proposals, _tables(runs, layout, choosing), delta)
    held_out = trials - learnt - choosing
    hits = np.zeros(2, dtype=np.int64)
    for table in _tables(runs, layout, held_out):
        with np.errstate(all="ignore"):
            hits += test.hits(table).reshape(-1, 2).sum(axis=0)
    next(runs, None)  # ends the progress bar

    likelier, rarer = hits[test.likelier], hits[1 - test.likelier]
    bound = epsilon_bound(likelier, rarer, held_out, delta, confidence)
    kind, (hits_a, hits_b) = test.proposal.kind, hits.tolist()
    return Audit(bound, delta, confidence, trials, kind, str(test), held_out, hits_a, hits_b)


def epsilon_bound(likelier: int, rarer: int, runs: int, delta: float, confidence: float) -> float:
    """The ε that an event's counts prove. Each of the two limits takes half of the risk."""

    def least_rate(hits: int) -> float:
        return float(betaincinv(hits, runs - hits + 1, (1 - confidence) / 2)) if hits else 0.0

    return math.log(max((least_rate(likelier) - delta) / (1 - least_rate(runs - rarer)), 1))


def paired_runs(
    run: Callable[[Input], object], inputs: tuple[Input, Input], trials: int
) -> Iterator[list[Parts]]:
    """Run on both inputs in a random order, so that a drift or a cycle is not taken for a leak."""

    def both(swap: int) -> list[Parts]:
        outputs = [flatten(run(inputs[swap])), flatten(run(inputs[1 - swap]))]
        return outputs[::-1] if swap else outputs

    return map(both, np.random.default_rng(0).integers(2, size=trials, dtype=np.uint8).tobytes())


def sample_of(runs: Iterator[list[Parts]], most: int) -> tuple[Layout, Sample]:
    """Lay out the next runs, as many as fit in memory."""
    outputs: list[Parts] = []
    widest = 0
    while len(outputs) < 2 * most and len(outputs) * widest < MOST_CELLS:
        outputs += next(runs)
        widest = max(widest, *(sum(map(len, parts.values())) for parts in outputs[-2:]))
    layout = Layout(outputs)
    with np.errstate(all="ignore"):
        table = layout.table(outputs)
        outputs.clear()
        return layout, Sample(table, layout.names, layout.is_summary)


def _learn(runs: Iterator[list[Parts]], most: int) -> tuple[Layout, list[Proposal], int]:
    """Propose scores from the first runs, and say how many those were."""
    layout, sample = sample_of(runs, most)
    with np.errstate(all="ignore"):
        return layout, propose(sample), len(sample.table) // 2


def _tables(runs: Iterator[list[Parts]], layout: Layout, count: int) -> Iterator[Floats]:
    step = max(_CELLS_AT_ONCE // len(layout.names), 32)
    for start in range(0, count, step):
        outputs = [parts for _ in range(min(step, count - start)) for parts in next(runs)]
        with np.errstate(all="ignore"):
            table = layout.table(outputs)
        yield table


def _choose(proposals: list[Proposal], tables: Iterator[Floats], delta: float) -> _Test:
    scores = []
    for table in tables:
        with np.errstate(all="ignore"):
            scores.append(np.array([proposal.score.of(table) for proposal in proposals]))
    for caution in _CAUTIONS:
        tests = [
            max(_thresholds(proposal, row, delta, caution), key=lambda test: test.merit)
            for proposal, row in zip(proposals, np.hstack(scores), strict=True)
        ]
        if (best := max(test.merit for test in tests)) > 0:
            break
    return next(test for test in tests if test.merit >= best - _SIMPLER_WINS_WITHIN * abs(best))


def _thresholds(
    proposal: Proposal, scores: Floats, delta: float, caution: float
) -> Iterator[_Test]:
    """The best threshold for each side of it and each input, by Wilson's limits."""
    runs = len(scores) // 2
    for sign in (1, -1):
        order = np.argsort(-sign * scores)
        ordered = scores[order]
        ends = np.flatnonzero(np.append(ordered[:-1] != ordered[1:], True) & ~np.isnan(ordered))
        if not len(ends):
            yield _Test(-math.inf, proposal, 0, True, 0)
            return
        odd = np.cumsum(order & 1)[ends]
        hits = np.array([ends + 1 - odd, odd])
        centres = hits + caution**2 / 2
        margins = caution * np.sqrt(hits * (1 - hits / runs) + caution**2 / 4)
        lows = np.maximum(centres - margins - delta * (runs + caution**2), 1e-9)
        ratios = lows / (centres + margins)[::-1]
        likelier, place = divmod(int(ratios.argmax()), len(ends))
        threshold = float(ordered[ends[place]])
        following = float(ordered[min(ends[place] + 1, len(ordered) - 1)])
        # Halfway to the next value, so that rounding in a score moves no run across.
        if (
            min(threshold, following)
            < (halfway := (threshold + following) / 2)
            < max(threshold, following)
        ):
            threshold = halfway
        yield _Test(math.log(ratios.max()), proposal, threshold, sign > 0, likelier)
