"""Choose a cap privately, by doubling it until few people are over it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import TOLERANCE, CappedCount, CappedTies
from hushgraph.privacy.exponentials import floor_scaled
from hushgraph.privacy.randomness import Randomness
from hushgraph.system.workers import with_progress

_MOST_TIES = 2**31  # more than a graph can hold people
_FEWEST_PEOPLE = 100  # at ε = 1
_FULL_HEADROOM_UNTIL = Fraction(2, 5)
_STEPS = 2**14  # of noise, in one sensitivity
# These are in units of 1/ε. A threshold that rises makes a climb far past the top rare.
_FIRST_THRESHOLD, _RISE, _LEAST_SIGNAL = 2, Fraction(2, 5), 5
_MOST_NOISE = 80  # twenty scales of a rung's own noise


def most_ties(size: int | None) -> int:
    """A number of ties that nobody can be over, among so many people or a private number."""
    return _MOST_TIES if size is None else max(size - 1, 0)


def public_cap(size: int | None, epsilon: Fraction, max_degree: int | None) -> int | None:
    """The cap on ties that needs no climb: the one given, or among very few people all the others.

    A climb among so few would often stop at its first rungs, and lose most of the count.
    """
    if max_degree is not None:
        return min(max_degree, most_ties(size))
    return most_ties(size) if size is not None and size * epsilon < _FEWEST_PEOPLE else None


def degree_cap(
    graph: Graph,
    epsilon: Fraction,
    source: Randomness,
    max_degree: int | None,
    share: Fraction,
    headroom: Fraction | int,
) -> tuple[int, Fraction]:
    """A cap on each person's ties, and the ε that it cost: that share, or none for a public cap."""
    if (cap := public_cap(graph.public_size, epsilon, max_degree)) is not None:
        return cap, Fraction(0)
    ties, most = CappedTies(graph.size, graph.low, graph.high), most_ties(graph.public_size)
    return choose_cap(ties, epsilon * share, source, headroom=headroom, most=most), epsilon * share


def choose_cap(
    count: CappedCount,
    epsilon: Fraction,
    source: Randomness,
    *,
    headroom: Fraction | int,
    most: int,
    unit: int = 1,
    spared: Fraction = Fraction(0),
) -> int:
    """Climb by 1, 2, 4, … units to a rung that few people are over, and add ``headroom`` to it.

    The cap is that rung times ``headroom``, but no more than ``most``. At a large ε the climb
    stops nearer the top, and the headroom shrinks.

    With f the capped count, the question at rung D is the lesser of two numbers. The first is the
    largest (f(E) − f(D))/(E + D) for a rung E from D on: at least so many people must change their
    ties before nobody is over D. The second is f(D)/D less a constant, which ends a climb where
    noise would drown the count anyway. ``spared`` raises the threshold for both.

    Privacy
    -------
    Pure ``epsilon``, by the sparse vector technique (Lyu, Su and Li, 2017). One person moves the
    computed f(D) by at most (1 + TOLERANCE)·D, and so each question by at most Δ = 1 + TOLERANCE.
    The climb stops at the first question that, less its own noise, is at most its threshold less a
    noise that all rungs share. Given noise that stops it at some rung, add Δ to the shared noise
    and 2Δ to that rung's, and it stops at the same rung on any neighbouring graph. Both noises only
    ever rise in this argument, so they can be geometric. Their scales are 2Δ/ε and 4Δ/ε, so each
    shift costs ε/2. Bounds only save time: the rung is the one that exact questions would give.
    """
    needed = min(float(_FULL_HEADROOM_UNTIL / epsilon) ** (1 / 3), 1)
    headroom = 1 + Fraction(math.ceil(4 * (headroom - 1) * needed), 4)
    step = (1 + TOLERANCE) / _STEPS
    rungs = max(math.ceil(Fraction(most, unit) / headroom) - 1, 0).bit_length()
    shared = int(floor_scaled(2 * _STEPS / epsilon, 1, source)[0])
    own = floor_scaled(4 * _STEPS / epsilon, rungs, source).tolist()
    ladder = Ladder(count, unit)
    for rung in with_progress(iter(range(rungs)), rungs, "Choosing the cap"):
        bar = spared + (_FIRST_THRESHOLD + _RISE * rung) / epsilon + (own[rung] - shared) * step
        if ladder.signal_within(rung, bar + _LEAST_SIGNAL / epsilon) or ladder.few_over(rung, bar):
            return math.ceil(headroom * (unit << rung))
        ladder.leave(rung)
    return most


def lowest_solved(count: CappedCount, epsilon: Fraction) -> int:
    """The lowest cap at which a climb may have to solve the count, but for a chance of 10⁻⁷.

    It is secret, and serves only to set memory aside. Below it, cheap bounds settle each question.
    """
    ladder, rung = Ladder(count, 1), 0
    while ladder.surely_goes_on(
        rung, (_FIRST_THRESHOLD + _RISE * rung + _MOST_NOISE) / epsilon, _LEAST_SIGNAL / epsilon
    ):
        rung += 1
    return 1 << rung


class Ladder:
    """The computed count at each rung, known only as closely as the questions so far needed."""

    def __init__(self, count: CappedCount, unit: int) -> None:
        self._count, self._unit = count, unit
        # From the first rung that nobody is over, the count is the true one.
        highest = int(count.loads.max(initial=0))
        caps = list(itertools.takewhile(highest.__gt__, map(self._cap, itertools.count())))
        lower, upper = count.bounds(np.array(caps, dtype=float))
        self._brackets = [
            (Fraction(low) - TOLERANCE * cap, Fraction(high))
            for cap, low, high in zip(caps, lower.tolist(), upper.tolist(), strict=True)
        ] + [(Fraction(count.total),) * 2]
        self._searches: dict[int, Iterator[tuple[Fraction, Fraction]]] = {}

    def signal_within(self, rung: int, bar: Fraction) -> bool:
        """Whether f(D)/D is at most the bar."""
        limit = bar * self._cap(rung)
        while self._bracket(rung)[0] <= limit < self._bracket(rung)[1]:
            self._narrow(rung)
        return self._bracket(rung)[1] <= limit

    def few_over(self, rung: int, bar: Fraction) -> bool:
        """Whether (f(E) − f(D))/(E + D) is at most the bar, for each rung E from D on."""
        while bar >= 0:
            low, high = self._bracket(rung)
            unsettled = []
            for later in range(rung + 1, len(self._brackets)):
                allowed = bar * (self._cap(rung) + self._cap(later))
                if self._brackets[later][0] - high > allowed:
                    return False
                if self._brackets[later][1] - low > allowed:
                    unsettled += [rung, later]
            if not unsettled:
                return True
            self._narrow(max(filter(self._width, unsettled), key=self._promise))
        return False

    def surely_goes_on(self, rung: int, bar: Fraction, least_signal: Fraction) -> bool:
        """Whether the bounds so far answer both questions with no, at this bar or a lower one."""
        (low, high), cap = self._bracket(rung), self._cap(rung)
        later = enumerate(self._brackets[rung + 1 :], rung + 1)
        many_over = any(lower - high > bar * (cap + self._cap(at)) for at, (lower, _) in later)
        return many_over and low > (bar + least_signal) * cap

    def leave(self, rung: int) -> None:
        """Free the memory of a rung that no later question needs."""
        self._searches.pop(rung, None)

    def _cap(self, rung: int) -> int:
        return self._unit << rung

    def _bracket(self, rung: int) -> tuple[Fraction, Fraction]:
        return self._brackets[min(rung, len(self._brackets) - 1)]

    def _width(self, rung: int) -> Fraction:
        return self._brackets[rung][1] - self._brackets[rung][0]

    def _promise(self, rung: int) -> tuple[bool, Fraction | int]:
        """Start on high rungs, which few people are over. Then go on where the least is known."""
        return (False, self._width(rung)) if rung in self._searches else (True, rung)

    def _narrow(self, rung: int) -> None:
        if rung not in self._searches:
            self._searches[rung] = self._count.closing_in(self._cap(rung))
        (low, high), (lower, upper) = self._brackets[rung], next(self._searches[rung])
        self._brackets[rung] = max(low, lower), min(high, upper)
