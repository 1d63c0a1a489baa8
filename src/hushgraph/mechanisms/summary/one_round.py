"""The summary in one round, the table of who names whom, and the collector's side of them.

A node can't know who else will answer. So its nominations, and the edges, 2-stars, degrees and
table that come of them, are those of its whole list. The triangles are among those who answered.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.mechanisms.degrees.server import estimate_distribution
from hushgraph.mechanisms.local.absentees import (
    scale_up,
    spread_of_absent_hubs,
    spread_of_cycles,
    spread_of_shares,
)
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph, among
from hushgraph.mechanisms.local.outliers import flagged, largest, row_sums, with_note
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.local.protocol import Collector, LocalProtocol
from hushgraph.mechanisms.summary.client import Nominations
from hushgraph.mechanisms.summary.one_sided import allow_for_disagreement
from hushgraph.mechanisms.summary.server import TRIANGLES_SHARE
from hushgraph.mechanisms.triangles.one_round_estimator import count_in_bits
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.estimate import Estimate, NoisySum
from hushgraph.results.summary import Transitivity
from hushgraph.results.survey import NominationTable, Survey


class Grouping(NamedTuple):
    """The groups' names, and the number of each position's group. Both are public."""

    names: tuple[Hashable, ...]
    numbers: Ints

    @classmethod
    def unknown(cls, size: int, groups: int) -> Grouping:
        """All that a device has before it is told: how many groups there are, if any."""
        return cls(tuple(range(groups)), np.zeros(size, dtype=np.int32))


def one_round_summary(epsilon: Fraction, grouping: Grouping) -> LocalProtocol[Survey]:
    """Collect each node's pair bits, and how many it names in each group.

    Privacy
    -------
    The bits take `TRIANGLES_SHARE` of ε, at a tie's later end, and the nominations the rest, half
    at each end. So the earlier end spends 15% and the later 85%, as at most in two rounds. Two ends
    that are shown different summaries therefore lose no more than the larger ε.
    """
    size = len(grouping.numbers)
    bits = PairBits(size, epsilon * TRIANGLES_SHARE)
    named = Nominations(size, epsilon - bits.epsilon, len(grouping.names) or 1)

    def collect(collector: Collector) -> Survey:
        reports = collector.ask(None, grouping.numbers)
        present, privacy = collector.answered[0], collector.job.privacy
        lists = Lists(reports["named"], named.noise, present, grouping, privacy)
        return _summarize(lists, reports["bits"], bits.response)

    return LocalProtocol([[bits, named]], collect, True)


def nomination_table(epsilon: Fraction, grouping: Grouping) -> LocalProtocol[Survey]:
    """Spend all of ε on how many people each node names in each group.

    Privacy
    -------
    That of `Nominations`. Each end of a tie spends half, so a device must ask for this protocol.
    """
    named = Nominations(len(grouping.numbers), epsilon, len(grouping.names) or 1)

    def collect(collector: Collector) -> Survey:
        counts, present = collector.ask(grouping.numbers)["named"], collector.answered[0]
        lists = Lists(counts, named.noise, present, grouping, collector.job.privacy)
        return Survey({"edges": lists.figure("edges")}, lists.table())

    return LocalProtocol([[named]], collect, True)


class Lists(NamedTuple):
    """The noisy nominations of those who answered: a row for each, and a column for each group."""

    counts: Ints
    noise: DiscreteLaplace
    present: Bools
    grouping: Grouping
    privacy: Guarantee

    @property
    def degrees(self) -> Ints:
        """How many each names in all."""
        return self.counts.sum(axis=1)

    @property
    def variance(self) -> float:
        """That of one of the `degrees`."""
        return self.counts.shape[1] * self.noise.variance

    def shares(self, name: str) -> tuple[Floats, NoisySum]:
        """Each one's unbiased share of the "edges" or the "stars", and their sum."""
        degrees, each = self.degrees.astype(np.float64), self.variance
        if name == "edges":
            return degrees / 2, NoisySum(degrees.sum() / 2, len(degrees) * each / 4, 0.5)
        shares = (degrees * (degrees - 1) - each) / 2
        slopes = max(float(np.sum((degrees - 0.5) ** 2 - each)), len(degrees) / 4)
        # The fourth cumulant of a discrete Laplace of variance v is v·(1 + 3v).
        of_square = each * (1 + 3 * self.noise.variance) + 2 * each**2
        variance = each * slopes + len(degrees) * of_square / 4
        return shares, NoisySum(shares.sum(), variance, float(degrees.max(initial=0)))

    def figure(self, name: str) -> Estimate:
        """Their sum, with a note if a few reports dominate it."""
        rest = self._replace(counts=self.counts[~largest(self.degrees)])
        return flagged(*(lists.shares(name)[1].estimate(self.privacy) for lists in (self, rest)))

    def scaled(self, name: str) -> Estimate:
        """That sum on the whole roster."""
        shares, total = self.shares(name)
        spread = spread_of_shares(shares, total.variance)
        return scale_up(total.estimate(self.privacy), spread, 1, len(shares), len(self.present))

    def table(self, *, scaled: bool = False) -> NominationTable | None:
        """Who names whom. Scaled, those who answered in a group stand for all of that group."""
        if not (names := self.grouping.names):
            return None
        cells, unknown = [], []
        for number, name in enumerate(names):
            members = self.grouping.numbers == number
            counts = self.counts[members[self.present]]
            noise, size = len(counts) * self.noise.variance, int(members.sum())
            row = [NoisySum(total, noise, 1).estimate(self.privacy) for total in counts.sum(axis=0)]
            if scaled:
                row = [
                    scale_up(cell, spread_of_shares(column, noise), 1, len(counts), size)
                    for cell, column in zip(row, counts.T, strict=True)
                ]
            cells.append(row)
            unknown += [str(name)] * math.isnan(row[0].std_error)
        return NominationTable(
            names,
            np.array([[cell.value for cell in row] for row in cells]),
            np.array([[cell.std_error for cell in row] for row in cells]),
            self.privacy,
            f"Too few answered to stand for {', '.join(unknown)}." if unknown else None,
            estimates=cells,
        )


def _summarize(lists: Lists, pairs: NoisyGraph, response: RandomizedResponse) -> Survey:
    present, noisy = lists.present, among(pairs, lists.present)
    count = partial(count_in_bits, response, lists.privacy)
    by_lot = count(noisy)
    stayed, degrees = np.ones(noisy.size, dtype=bool), _among_present(lists, pairs, noisy, response)
    triangles = allow_for_disagreement(lists.variance, response, noisy, stayed, degrees, by_lot)[0]
    triangles = flagged(triangles, count(among(noisy, ~largest(row_sums(noisy, response)))))
    figures = {name: lists.figure(name) for name in ("edges", "stars")} | {"triangles": triangles}
    ratio: Estimate = Transitivity.of(triangles, figures["stars"])
    if not present.all():
        # The two counts need different numbers of people, so only the scaled ones make a ratio.
        spread = spread_of_cycles(noisy, response, 3, by_lot.std_error**2)
        spread += spread_of_absent_hubs(pairs, present, response)
        whole = scale_up(triangles, spread, 3, noisy.size, len(present))
        ratio = Transitivity.of(whole, lists.scaled("stars"))
        if math.isnan(whole.std_error):
            ratio = Estimate(0.0, math.nan, lists.privacy)
        ratio = with_note(ratio, "Transitivity takes those who answered for a random sample.")
    distribution = None
    if lists.counts.shape[1] == 1:  # the noise of several groups leaves nothing of it
        size = len(present)
        distribution = estimate_distribution(lists.degrees, lists.noise, size, lists.privacy)
    return Survey(figures | {"transitivity": ratio}, lists.table(), distribution)


def _among_present(
    lists: Lists, pairs: NoisyGraph, noisy: NoisyGraph, response: RandomizedResponse
) -> Floats:
    """About how many of those who answered each of them names.

    Its bits say so for the earlier nodes. The rest of its list is taken to have answered as often
    as all later nodes did. The error of that looks like disagreement, and so widens the interval.
    """
    present = lists.present
    later = (len(present) - 1 - np.arange(len(present)))[present]
    share = np.where(later > 0, np.arange(noisy.size)[::-1] / np.maximum(later, 1), 1)
    gain = float(response.gain)
    earlier = row_sums(pairs, response)[present] / gain
    return row_sums(noisy, response) / gain + share * (lists.degrees - earlier)
