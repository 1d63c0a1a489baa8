"""From the numbers that were opened to estimates with intervals."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from hushgraph.kernels.modular import to_signed
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.samplers import DiscreteLaplace, two_draws_error, two_draws_half_width
from hushgraph.results.estimate import Estimate
from hushgraph.results.shares import Share, Term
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
        returned, named = Term(figures["mutual_ties"], 2, 0), Term(figures["nominations"], 0, 1)
        figures["reciprocity"] = Share.of(returned, named)
    ordered = {name: figures[name] for name in _ORDER if name in figures}
    return Survey(ordered, table, mutual_table=mutual_table)


def _of_a_cell(noise: DiscreteLaplace, row: int, column: int, level: float) -> float:
    return two_draws_half_width(noise, level)
