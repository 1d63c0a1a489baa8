"""`audit`: a lower bound on ε, from runs on two neighbouring inputs."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import betaincinv

from hushgraph.arrays import Bools, Floats
from hushgraph.auditing.checks import check_confidence
from hushgraph.auditing.layout import MOST_CELLS, Layout
from hushgraph.auditing.outputs import Parts, flatten
from hushgraph.auditing.sample import Sample
from hushgraph.auditing.search import Kind, Proposal, propose
from hushgraph.checks import check_whole
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Amount, exact_delta
from hushgraph.tasks import with_progress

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

    def refutes(self, epsilon: float) -> bool:
        """Whether a claim of this ε is false, at the audit's δ and confidence."""
        return self.epsilon_lower_bound > epsilon

    def to_dict(self) -> dict[str, Any]:
        """The fields, for JSON."""
        return asdict(self)

    def __str__(self) -> str:
        return (
            f"ε ≥ {self.epsilon_lower_bound:.3f} at δ={self.delta:g}, with "
            f"{100 * self.confidence:g}% confidence: {self.test} in {self.hits_a:,} and "
            f"{self.hits_b:,} of {self.held_out:,} runs"
        )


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


def audit(
    run: Callable[[Input], object],
    graph_a: Input,
    graph_b: Input,
    trials: int = 20_000,
    delta: Amount = 0.0,
    *,
    confidence: float = 0.99,
) -> Audit:
    """Bound from below the ε of a randomized function, by telling two inputs apart.

    A quarter of the runs proposes scores, and a quarter picks one score, threshold and direction.
    Only that one test meets the other half, so however many were tried, two Clopper–Pearson limits
    on its rates give ε ≥ ln((low − δ)/high) at the stated confidence.

    Parameters
    ----------
    run
        Called with one of the two inputs, as given. It returns all that an observer sees: numbers,
        text, estimates, or lists, arrays and dicts of them. Its runs must be independent.
    graph_a, graph_b
        Neighbouring inputs, of any type.
    trials
        The runs on each. The bound can't exceed about ln(trials/10).

    Examples
    --------
    >>> audit(lambda secret: secret, 0, 1, trials=1000).refutes(4)
    True
    """
    if not callable(run):
        raise InputError(f"run must be a function of one graph, not a {type(run).__name__}.")
    check_whole("trials", trials, MIN_TRIALS, MAX_TRIALS)
    check_confidence(confidence)
    slack = float(exact_delta(delta))
    runs = _paired_runs(run, (graph_a, graph_b), trials)

    layout, proposals, learnt = _learn(runs, min(trials // 4, _MOST_TO_LEARN))
    choosing = min(trials // 2 - learnt, _MOST_TO_CHOOSE)
    test = _choose(proposals, _tables(runs, layout, choosing), slack)
    held_out = trials - learnt - choosing
    hits = np.zeros(2, dtype=np.int64)
    for table in _tables(runs, layout, held_out):
        with np.errstate(all="ignore"):
            hits += test.hits(table).reshape(-1, 2).sum(axis=0)
    runs.close()

    likelier, rarer = hits[test.likelier], hits[1 - test.likelier]
    bound = epsilon_bound(likelier, rarer, held_out, slack, confidence)
    return Audit(
        bound, slack, confidence, trials, test.proposal.kind, str(test), held_out, *hits.tolist()
    )


def epsilon_bound(likelier: int, rarer: int, runs: int, delta: float, confidence: float) -> float:
    """The ε that an event's counts prove. Each of the two limits takes half of the risk."""

    def least_rate(hits: int) -> float:
        return float(betaincinv(hits, runs - hits + 1, (1 - confidence) / 2)) if hits else 0.0

    return math.log(max((least_rate(likelier) - delta) / (1 - least_rate(runs - rarer)), 1))


def _paired_runs(
    run: Callable[[Input], object], inputs: tuple[Input, Input], trials: int
) -> Generator[list[Parts], None, None]:
    """Run on both inputs in a random order, so that a drift or a cycle is not taken for a leak."""

    def both(swap: int) -> list[Parts]:
        outputs = [flatten(run(inputs[swap])), flatten(run(inputs[1 - swap]))]
        return outputs[::-1] if swap else outputs

    swaps = np.random.default_rng(0).integers(2, size=trials, dtype=np.uint8).tobytes()
    yield from with_progress(map(both, swaps), trials, "Auditing")


def _learn(runs: Iterator[list[Parts]], most: int) -> tuple[Layout, list[Proposal], int]:
    """Propose scores from the first runs, as many as fit in memory, and say how many those were."""
    outputs: list[Parts] = []
    widest = 0
    while len(outputs) < 2 * most and len(outputs) * widest < MOST_CELLS:
        outputs += next(runs)
        widest = max(widest, *(sum(map(len, parts.values())) for parts in outputs[-2:]))
    layout = Layout(outputs)
    with np.errstate(all="ignore"):
        table = layout.table(outputs)
        outputs.clear()
        return layout, propose(Sample(table, layout.names, layout.is_summary)), len(table) // 2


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
