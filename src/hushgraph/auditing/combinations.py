"""Scores for leaks that no one coordinate shows."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.auditing.digits import DIGITS
from hushgraph.auditing.sample import Sample, Score, top

_MOST_PAIRED = 6000
_MOST_SOLVED = 1200
_MOST_PARITIES = 3000
_PRODUCTS = 3e10  # for one matrix of correlations
_RIDGE = 1e-13


def combined_scores(sample: Sample, suspects: list[int]) -> Iterator[Score]:
    """Sums and products of pairs, discriminants, and parities. ``suspects`` come first in each."""
    plain = sample.varying[~sample.is_summary[sample.varying]]
    if len(plain) < 2:
        return
    ranked = plain[top(np.abs(sample.shifts[plain]), len(plain))]
    pairs = _suspect_pairs(sample, ranked[:_MOST_PAIRED])
    for first, second in pairs:
        yield from _pair_scores(sample, first, second)
    few = np.array(list(dict.fromkeys([*itertools.chain(*pairs[:12]), *suspects[:12]])))
    yield _linear(sample, few)
    yield _quadratic(sample, few[:8])
    yield _quadratic(sample, few)
    if len(plain) > len(few):
        most = ranked[: min(_MOST_SOLVED, len(sample.table) // 3)]
        yield _linear(sample, most)
        yield from _independent(sample, plain)
        if len(most) <= 200:
            yield _quadratic(sample, most)
    yield from _exact_parity(sample, ranked[: min(_MOST_PARITIES, max(len(sample.table) - 40, 0))])


def _suspect_pairs(sample: Sample, columns: Ints) -> list[tuple[int, int]]:
    """The pairs whose correlation changes, is strongest, or hides a shift; then by parities."""
    if len(columns) <= 4:
        return list(itertools.combinations(columns.tolist(), 2))
    rows = sample.rows_within(_PRODUCTS / len(columns) ** 2)
    change, shared = _correlations(sample.scaled[:rows, columns])
    shifts = sample.shifts[columns].astype(np.float32)
    # What a column's shift gains when the part that another explains is taken out.
    gains = (shifts[:, None] - shared * shifts) ** 2 / (1.0001 - shared**2) - shifts[:, None] ** 2
    merits = [change, gains, np.abs(shared, out=shared)]
    raw = sample.table[: min(rows, 1000), columns]
    if (raw[:20] == np.rint(raw[:20])).all(axis=0).sum() > 1:
        merits.append(_correlations(DIGITS["parity"](raw))[0])
    found = []
    for merit in merits:
        np.fill_diagonal(merit, -1)
        partners = merit.argmax(axis=1)
        best = top(merit[np.arange(len(merit)), partners], 5)
        found.append(np.sort(columns[[best, partners[best]]], axis=0).T.tolist())
    return list(dict.fromkeys((i, j) for rank in zip(*found, strict=True) for i, j in rank))


def _correlations(values: Floats | Ints) -> tuple[Floats, Floats]:
    """The size of the change in each correlation between the graphs, and its mean."""
    matrices = []
    for side in (0, 1):
        centred = (values[side::2] - values[side::2].mean(axis=0)).astype(np.float32)
        centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-20)
        matrices.append(centred.T @ centred)
    first, second = matrices
    second -= first
    first += second / 2
    return np.abs(second, out=second), first


def _pair_scores(sample: Sample, i: int, j: int) -> Iterator[Score]:
    first, second = sample.names[i], sample.names[j]
    means = sample.means[:, [i, j]].mean(axis=0)
    yield Score(f"{first} − {second}", lambda table: table[:, i] - table[:, j])
    yield Score(f"{first} + {second}", lambda table: table[:, i] + table[:, j])
    yield Score(
        f"centred product of {first} and {second}",
        lambda table: (sample.scale(table, np.array([i, j])) - means).prod(axis=1),
    )


def _covariances(sample: Sample, columns: Ints) -> Iterator[Floats]:
    for side in (0, 1):
        centred = sample.scaled[side::2, columns] - sample.means[side, columns]
        yield centred.T @ centred / len(centred) + _RIDGE * np.eye(len(columns))


def _linear(sample: Sample, columns: Ints) -> Score:
    """Fisher's discriminant, which also finds a direction in which the noise cancels."""
    first, second = _covariances(sample, columns)
    weights = np.linalg.solve(first + second, np.diff(sample.means[:, columns], axis=0)[0])
    weights /= np.abs(weights).max() or 1
    name = f"linear classifier on {_listed(sample, columns[top(np.abs(weights), len(columns))])}"
    return Score(name, lambda table: sample.scale(table, columns) @ weights)


def _quadratic(sample: Sample, columns: Ints) -> Score:
    """The log likelihood ratio of two normal distributions, up to a constant."""
    inverses = [np.linalg.inv(matrix) for matrix in _covariances(sample, columns)]

    def score(table: Floats) -> Floats:
        offsets = sample.scale(table, columns) - sample.means[:, None, columns]
        first, second = (offsets @ np.array(inverses) * offsets).sum(axis=2)
        return first - second

    return Score(f"quadratic classifier on {_listed(sample, columns)}", score)


def _independent(sample: Sample, columns: Ints) -> Iterator[Score]:
    """Add up slight shifts, or slight changes of spread, over all coordinates."""
    shifts, sizes = np.zeros((2, len(sample.names)))
    shifts[columns] = np.clip(sample.shifts / sample.deviations, -1e3, 1e3)[columns]
    sizes[columns] = np.clip(sample.size_shifts / sample.size_deviations, -1e3, 1e3)[columns]
    name = f"weighted sum of all {len(columns):,}"
    yield Score(f"{name} values", lambda table: sample.scale(table, slice(None)) @ shifts)
    yield Score(f"{name} spreads", lambda table: np.abs(sample.scale(table, slice(None))) @ sizes)


def _exact_parity(sample: Sample, columns: Ints) -> Iterator[Score]:
    """Find, by elimination over GF(2), coordinates whose sum's parity names the graph."""
    rows = min(len(columns) + 64, len(sample.table))
    head = sample.table[:20, columns]
    columns = columns[(head == np.rint(head)).all(axis=0)]
    bits = DIGITS["parity"](sample.table[:rows, columns]).T
    vectors = np.packbits(np.vstack([np.ones(rows, int), bits, np.arange(rows) & 1]), axis=1)
    count = len(vectors)
    basis: dict[int, int] = {}
    for index, vector in enumerate(vectors):
        # The low bits record which vectors have been added together.
        reduced = int.from_bytes(vector.tobytes()) << count | 1 << index
        while (lead := reduced.bit_length()) in basis:
            reduced ^= basis[lead]
        if lead > count:
            basis[lead] = reduced
    used = columns[[bool(reduced >> index + 1 & 1) for index in range(len(columns))]]
    if lead <= count and len(used) > 1:
        yield Score(
            f"parity of the sum of {_listed(sample, used)}",
            lambda table: DIGITS["parity"](table[:, used]).sum(axis=1) % 2.0,
        )


def _listed(sample: Sample, columns: Ints) -> str:
    names = ", ".join(sample.names[column] for column in columns[:3])
    return names if len(columns) <= 3 else f"{names} and {len(columns) - 3:,} more"
