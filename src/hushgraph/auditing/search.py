"""Propose scores that may tell two graphs apart. A bad proposal costs power, never soundness."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.auditing.combinations import combined_scores
from hushgraph.auditing.digits import CLASSES, DIGITS, contrast, histograms, lowest_bit
from hushgraph.auditing.sample import Sample, Score, top

Kind = Literal["value", "spread", "low bits", "combination"]

_CELLS_FOR_DIGITS = 1_500_000
_NOTABLE = 2.5  # deviations


class Proposal(NamedTuple):
    """A score, and the kind of leak that it would show."""

    kind: Kind
    score: Score


def propose(sample: Sample) -> list[Proposal]:
    """Learn scores from a sample, the simplest first."""
    suspects = _suspects(sample)
    columns = list(map(sample.column, suspects))
    proposals = [Proposal("value", column) for column in columns]
    shapes: list[Score] = []
    for index, column in zip(suspects, columns, strict=True):
        proposals.append(Proposal("spread", _distance(column, sample.centres[index])))
        for score in (*_by_digits(sample, column), _grid(column)):
            proposals.append(Proposal("low bits", score))
        shapes += _by_shape(sample, column)
    proposals += [Proposal("value", shape) for shape in shapes]
    votes = [vote for column in columns for vote in _vote(sample, column)]
    evidence = {"votes": votes, "log odds": shapes}
    combined = [_summed(sample, name, parts) for name, parts in evidence.items() if len(parts) > 1]
    for score in combined_scores(sample, suspects):
        combined += [score, *_by_shape(sample, score)]
        if " + " in score.name or " − " in score.name:
            combined += _by_digits(sample, score)
    return proposals + [Proposal("combination", score) for score in combined]


def differences(sample: Sample, columns: Ints) -> Iterator[Floats]:
    """How far each column differs between the graphs: in mean, spread, range, shape and digits."""
    sides = sample.table[0::2], sample.table[1::2]
    outside = [
        np.count_nonzero((own > np.fmax.reduce(other)) | (own < np.fmin.reduce(other)), axis=0)
        for own, other in (sides, sides[::-1])
    ]
    for merit in (np.abs(sample.shifts), np.abs(sample.size_shifts), np.maximum(*outside)):
        yield merit[columns]

    rows = sample.rows_within(_CELLS_FOR_DIGITS / max(len(columns), 1))
    head = sample.table[:rows, columns]
    shape = ((sample.scaled[:rows, columns] + 2) * 15.9).astype(np.int64)
    for classes in (shape, *(classify(head) for classify in DIGITS.values())):
        yield contrast(histograms(classes[0::2]), histograms(classes[1::2]))


def _suspects(sample: Sample) -> list[int]:
    """The columns that differ most."""
    columns = sample.varying
    if len(columns) <= 4:
        return sorted(columns.tolist(), key=lambda column: sample.is_summary[column]) or [0]
    shift, spread, outside, *digits = differences(sample, columns)
    found = [top(shift, 12), top(spread, 5), top(outside, 3)]
    for contrasts in digits:
        best = top(contrasts, 2)
        found.append(best[contrasts[best] > _NOTABLE])
    distinct = dict.fromkeys(int(columns[place]) for places in found for place in places)
    return sorted(distinct, key=lambda column: sample.is_summary[column])


def _distance(score: Score, centre: float) -> Score:
    name = f"distance of {score.name} from {centre:.4g}"
    return Score(name, lambda table: np.abs(score.of(table) - centre))


def _grid(score: Score) -> Score:
    """Needs no learning, so it also finds a fine grid that only one run in hundreds shows."""
    name = f"exponent of the lowest set bit of {score.name}"
    return Score(name, lambda table: lowest_bit(score.of(table)).astype(float))


def _by_digits(sample: Sample, score: Score) -> Iterator[Score]:
    for name, classify in DIGITS.items():
        yield from _odds(sample, score, name, classify)


def _by_shape(sample: Sample, score: Score) -> Iterator[Score]:
    """Learn the odds in bins of a score, which finds a leak in the middle of its range."""
    values = np.sort(score.of(sample.table))
    bins = int(np.clip(len(values) // 100, 4, CLASSES // 2))
    edges = np.unique(values[np.arange(1, bins) * len(values) // bins])

    def classify(values: Floats) -> Ints:
        # An edge is a bin of its own, since a discrete value may sit on it.
        return np.searchsorted(edges, values) + np.searchsorted(edges, values, side="right")

    return _odds(sample, score, "histogram", classify)


def _odds(
    sample: Sample, score: Score, name: str, classify: Callable[[Floats], Ints]
) -> Iterator[Score]:
    """Score each class by its log odds, if the two graphs fill the classes differently."""
    first, second = histograms(classify(score.of(sample.table)).reshape(-1, 2))
    if contrast(first, second) > _NOTABLE:
        odds = np.log((second + 2) / (first + 2))
        name = f"log odds by the {name} of {score.name}"
        yield Score(name, lambda table: odds[classify(score.of(table))])


def _vote(sample: Sample, score: Score) -> Iterator[Score]:
    """Split a score where its two distributions are furthest apart, if that is far."""
    values = score.of(sample.table)
    order = np.argsort(values)
    gaps = np.abs(np.cumsum(2 * (order & 1) - 1))[:-1] * (np.diff(values[order]) > 0)
    if gaps.max() > 1.3 * np.sqrt(len(values)):
        split = values[order[gaps.argmax()]]
        yield Score(score.name, lambda table: (score.of(table) > split).astype(float))


def _summed(sample: Sample, name: str, scores: list[Score]) -> Score:
    """Add up evidence, with weights from least squares, so that repeated evidence counts once."""

    def stacked(table: Floats) -> Floats:
        return np.column_stack([score.of(table) for score in scores])

    odds = stacked(sample.table)
    sides = np.arange(len(odds)) % 2 - 0.5
    weights = np.linalg.lstsq(odds - odds.mean(axis=0), 4 * sides, rcond=1e-6)[0]
    return Score(f"summed {name} of {len(scores)} values", lambda table: stacked(table) @ weights)
