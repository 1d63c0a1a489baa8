"""Releases with a noisy value for each pair, and perhaps a noisy degree for each node."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.results.releases.base import Answer, Cells, Release
from hushgraph.results.releases.least_squares import Question
from hushgraph.results.releases.rounding import rounded_answer, rounded_cells
from hushgraph.results.releases.sets import Partition
from hushgraph.results.releases.tails import Noise, Term, half_width


class Reading(NamedTuple):
    """(stored value − offset)/gain is a pair's weight, in steps of the grid, plus ``noise``."""

    offset: float
    gain: float
    noise: Noise


def bit_reading(offset: float, gain: float) -> Reading:
    """Read bits that are 1 with probability ``offset`` for no tie, and ``gain`` more for a tie."""
    ones = min(max(offset, 1e-30), 0.5)
    return Reading(offset, gain, Noise("bit", ones * (1 - ones) / gain**2, ones))


class PairRelease(Release):
    """Answers by least squares, from the pairs inside the sets and a sum for each of their nodes.

    So a question about s nodes takes about s² steps, whatever the size of the graph.
    """

    kind = "pairs"

    def check(self) -> None:
        from hushgraph.kernels.pair_sums import row_start

        self._check_noise()
        if self._is_packed:
            self._require("pairs", "uint64", row_start.py_func(self.size))
        else:
            self._require("pairs", "int", self.size * (self.size - 1) // 2)
        self._require("row_sums", "int", self.size)

    def _cut(self, nodes: Ints) -> Answer:
        question = Question(self.size, float(len(nodes)), float(self.size - len(nodes)))
        value = -2 * self._debias(self._sums(nodes, nodes).sum(), len(nodes) * (len(nodes) - 1) / 2)
        if self._uses_row_sums(len(nodes)):
            own, others, _ = factors = self._factors(question)
            sums, gaps, total_gap = self._margins
            value += sums[nodes].sum() + (own - others) * gaps[nodes].sum() + others * total_gap
        else:
            factors = 1.0, 0.0, 0.0
            value += self.arrays["degrees"][nodes].sum()
        return self._answer(value, question, factors)

    def _between(self, first: Ints, second: Ints) -> Answer:
        return self._refine(self._sum_between(first, second), first, second)

    def _inside(self, nodes: Ints) -> Answer:
        return self._refine(self._sums(nodes, nodes).sum(), nodes, nodes[:0])

    def _table(self, parts: Partition) -> Cells:
        grouped = np.flatnonzero(parts.group_of < len(parts.names))
        group_of, stored = parts.group_of[grouped], self._group_sums(parts, grouped)
        sizes = np.bincount(group_of).astype(float)
        question = Question(self.size, sizes[:, None], sizes * (1 - np.eye(len(sizes))))
        values = self._debias(stored, question.pairs)
        if self._uses_row_sums(sizes.max()):
            first, second, rest = self._factors(question)
            if len(grouped) == self.size and "degrees" in self.arrays:  # it has its own row sums
                gap = np.bincount(group_of, self.arrays["degrees"]) - values.sum(axis=1)
                gap -= values.diagonal()
                total_gap = float(gap.sum())
            else:
                _, gaps, total_gap = self._margins
                gap = np.bincount(group_of, gaps[grouped])
            values += (first - rest) * gap[:, None] + rest * total_gap
            values += (second - rest) * gap * (question.second > 0)
        values = (values + values.T) * self.parameters["step"] / 2
        cells = Cells(values, self._cell_errors(sizes), partial(self._cell_width, sizes))
        if self.privacy.max_weight is None:
            return cells
        return rounded_cells(cells, sizes, self.parameters["step"])

    def _cell_errors(self, sizes: Floats) -> Floats:
        distinct, places = np.unique(sizes, return_inverse=True)
        question = Question(self.size, distinct[:, None], np.append(distinct, 0.0))
        terms = self._errors(question, self._factors(question))
        variances = np.sum(np.broadcast_arrays(*(term.variance for term in terms)), axis=0)
        between = np.triu(variances[:, :-1]) + np.triu(variances[:, :-1], 1).T
        cells = between[np.ix_(places, places)]
        np.fill_diagonal(cells, variances[places, -1])
        return np.sqrt(cells)

    def _refine(self, stored: float, first: Ints, second: Ints) -> Answer:
        question = Question(self.size, float(len(first)), float(len(second)))
        factors = self._factors(question)
        value = self._debias(stored, question.pairs)
        if self._uses_row_sums(max(len(first), len(second))):
            _, gaps, total_gap = self._margins
            value += factors[2] * total_gap
            for factor, nodes in zip(factors, (first, second), strict=False):
                value += (factor - factors[2]) * gaps[nodes].sum()
        return self._answer(value, question, factors)

    def _factors(self, question: Question) -> tuple[Any, Any, Any]:
        first, second, rest = question.best_factors(self._reading.noise, self._degree_noise)
        used = self._uses_row_sums(question.first) | self._uses_row_sums(question.second)
        return used * first, used * second, used * rest

    def _answer(self, steps: float, question: Question, factors: tuple[Any, Any, Any]) -> Answer:
        terms = self._errors(question, factors)
        error = sum(term.variance for term in terms) ** 0.5
        answer = Answer(steps * self.parameters["step"], error, partial(half_width, terms))
        if self.privacy.max_weight is None:
            return answer
        # The degrees are sums of the same rounded weights, so only the pairs asked about count.
        return rounded_answer(answer, question.pairs, self.parameters["step"])

    def _errors(self, question: Question, factors: tuple[Any, Any, Any]) -> tuple[Term, ...]:
        terms = question.errors(factors, self._reading.noise, self._degree_noise)
        step = self.parameters["step"]
        return tuple(Term(noise, count, factor * step) for noise, count, factor in terms)

    def _cell_width(self, sizes: Floats, row: int, column: int, level: float) -> float:
        question = Question(self.size, float(sizes[row]), float(sizes[column]) * (row != column))
        return half_width(self._errors(question, self._factors(question)), level)

    def _debias(self, stored: Any, pairs: Any) -> Any:
        return (stored - self._reading.offset * pairs) / self._reading.gain

    @cached_property
    def _margins(self) -> tuple[Floats, Floats, float]:
        """Each node's sum of pair values, its degree's excess over that, and the whole excess."""
        sums = self._debias(self._row_sums(), self.size - 1.0)
        gaps = self.arrays.get("degrees", sums) - sums
        return sums, gaps, float(gaps.sum())

    @cached_property
    def _degree_noise(self) -> Noise | None:
        if "degrees" not in self.arrays:
            return None
        return Noise("laplace", self.parameters["degree_variance"])

    @property
    def _is_packed(self) -> bool:
        return bool(self.parameters["noise"] == "bit")

    def _check_noise(self) -> None:
        self._require_positive("step")
        if self._is_packed:
            valid = 0 < self.parameters["flip_probability"] < 0.5
        else:
            known = self.parameters["noise"] in ("laplace", "gaussian")
            valid = known and self.parameters["variance"] >= 0
        if "degrees" in self.arrays:
            self._require("degrees", "int", self.size)
            valid = valid and self.parameters["degree_variance"] >= 0
        if not valid:
            raise ValueError("its noise is out of range")

    # The rest says how the pairs are stored, which `HashedRelease` does in another way.

    @cached_property
    def _reading(self) -> Reading:
        if self._is_packed:
            flips = self.parameters["flip_probability"]
            return bit_reading(flips, 1 - 2 * flips)
        return Reading(0.0, 1.0, Noise(self.parameters["noise"], self.parameters["variance"]))

    def _sums(self, rows: Ints, columns: Ints) -> Floats:
        """Sum each row's stored values over the columns, so that a pair's two orders add to it."""
        from hushgraph.kernels import pair_sums

        add_up = pair_sums.lower_bit_sums if self._is_packed else pair_sums.lower_value_sums
        return add_up(self.arrays["pairs"], rows, columns).astype(float)

    def _sum_between(self, first: Ints, second: Ints) -> float:
        return float(self._sums(first, second).sum() + self._sums(second, first).sum())

    def _group_sums(self, parts: Partition, grouped: Ints) -> Floats:
        """Sum the stored values between each two groups, and inside each."""
        group_of, members = parts.group_of[grouped], parts.members()
        stored = np.array([np.bincount(group_of, self._sums(grouped, nodes)) for nodes in members])
        return stored + stored.T - np.diag(stored.diagonal())

    def _row_sums(self) -> Floats:
        return self.arrays["row_sums"].astype(float)

    def _uses_row_sums(self, set_size: Any) -> Any:
        return True
