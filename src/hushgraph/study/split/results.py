"""From the numbers that were opened to estimates with intervals."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

import numpy as np

from hushgraph.kernels.modular import to_signed
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Transitivity
from hushgraph.results.survey import NominationTable, Survey
from hushgraph.results.table import GroupTable
from hushgraph.study.outcome import Outcome
from hushgraph.study.split.inputs import Groups
from hushgraph.study.split.shares import from_bytes
from hushgraph.study.split.terms import SplitTerms

_ORDER = ("nominations", "mutual_ties", "reciprocity", "stars", "triangles", "transitivity")


def result_size(terms: SplitTerms) -> int:
    """The length of a result."""
    return 8 * (2 + sum(figure.entries for figure in terms.figures.values()))


def outcome_of(terms: SplitTerms, groups: Groups, result: bytes, title: str = "") -> Outcome:
    """Read what `server.run` returns."""
    reports, counted, *numbers = to_signed(from_bytes(result))
    survey = survey_of(terms, groups.names, numbers)
    whole = survey if terms.statistic == "summary" else survey.figures["triangles"]
    return Outcome(terms, whole, counted, 0, None, title, invalid=reports - counted)


def survey_of(terms: SplitTerms, groups: Sequence[object], numbers: Sequence[int]) -> Survey:
    """Give each noisy figure its error, and add the two ratios."""
    privacy = Guarantee(float(terms.epsilon), 0.0, "split", "roster", protect=terms.protect)
    left, size = iter(numbers), len(groups)
    figures: dict[str, Estimate] = {}
    table = mutual_table = None
    for name, (entries, noise) in terms.figures.items():
        values = [float(next(left)) for _ in range(entries)]
        error, half_width = two_draws_error(noise), partial(two_draws_half_width, noise)
        errors, cell_width = np.full((size, size), error), partial(_of_a_cell, noise)
        if name == "nominations_table":
            square = np.reshape(values, (size, size))
            table = NominationTable(tuple(groups), square, errors, privacy, None, cell_width)
        elif name == "mutual_table":
            square, upper = np.zeros((size, size)), np.triu_indices(size)
            square[upper] = square.T[upper] = values
            mutual_table = GroupTable(tuple(groups), square, errors, privacy, None, cell_width)
        else:
            figures[name] = Estimate(values[0], error, privacy, half_width=half_width)
    if "stars" in figures:
        figures["transitivity"] = Transitivity.of(figures["triangles"], figures["stars"])
    if "nominations" in figures:
        figures["reciprocity"] = _reciprocity(figures["mutual_ties"], figures["nominations"])
    ordered = {name: figures[name] for name in _ORDER if name in figures}
    return Survey(ordered, table, mutual_table=mutual_table)


def two_draws_error(noise: DiscreteLaplace) -> float:
    """The standard error of both helpers' noise together."""
    return math.sqrt(2 * noise.variance)


def two_draws_half_width(noise: DiscreteLaplace, level: float) -> float:
    """The least k for which the sum of two draws lies in [−k, k] with at least that probability."""
    rate = float(1 / noise.scale)
    ratio, gap = math.exp(-rate), -math.expm1(-rate)

    def is_enough(k: int) -> bool:
        # The sum is j with probability (gap/(1 + ratio))²·ratio^|j|·(|j| + offset).
        offset = (1 + ratio**2) / (gap * (1 + ratio))
        beyond = math.exp(-rate * (k + 1)) * (gap * (k + 1 + offset) + ratio)
        return 2 * beyond / (1 + ratio) ** 2 <= 1 - level

    return bisect_left(range(math.ceil(64 * noise.scale)), True, key=is_enough)


def _of_a_cell(noise: DiscreteLaplace, row: int, column: int, level: float) -> float:
    return two_draws_half_width(noise, level)


def _reciprocity(mutual: Estimate, nominations: Estimate) -> Estimate:
    """2·mutual/nominations. Transitivity is the same kind of share, with a 3 for the 2."""
    two_thirds = Estimate(
        mutual.value * 2 / 3,
        mutual.std_error * 2 / 3,
        mutual.privacy,
        half_width=lambda level: (mutual.interval(level)[1] - mutual.value) * 2 / 3,
    )
    return Transitivity.of(two_thirds, nominations)
