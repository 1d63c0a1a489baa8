"""The one gate between checked input and noise."""

from __future__ import annotations

import logging
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from hushgraph.errors import InputError
from hushgraph.memory import require_bytes
from hushgraph.privacy.guarantee import Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness, check_seed
from hushgraph.tasks import thread_count

UNTRACKED = "Note: no ledger tracked this result. Each run spends ε again; {} keeps the sum."
_TRIFLING_BYTES = 1 << 22  # an audit makes too many tiny runs to ask the system about each


class Budget(Protocol):
    """What can be passed as ``ledger=``."""

    def spend(self, what: str, epsilon: Fraction, delta: Fraction) -> None:
        """Record a spend durably, or refuse it by raising."""


@runtime_checkable
class Recipient(Protocol):
    """A budget that will also store the result, and makes room for it before it pays."""

    def expect(self, *, stored: float) -> None:
        """Count on so many more bytes."""


class Prepaid:
    """The budget for a part of what has been paid for."""

    def spend(self, what: str, epsilon: Fraction, delta: Fraction) -> None:
        """Record nothing."""


class Needs(NamedTuple):
    """What a run must have in order to finish."""

    memory: float = 0
    """The most bytes that it takes at once, besides the graph."""
    stored: float = 0
    """The bytes of its result's arrays."""
    trial: Callable[[Randomness, Guarantee], object] | None = None
    """The same run on a small public graph, which imports and compiles what the real one uses."""


def spend(
    what: str,
    *,
    epsilon: Fraction,
    delta: Fraction = Fraction(0),
    model: Model,
    nodes: Literal["roster", "public", "private"],
    max_weight: float | None = None,
    ledger: Budget | None,
    insecure_seed: InsecureSeed | None,
    needs: Needs,
) -> tuple[Guarantee, Randomness]:
    """Pay for one release, and get its guarantee and the key for its noise.

    Call it after every check of the input, so that bad input spends nothing. The key comes only
    from here, so no result can exist before its spend does.
    """
    thread_count()  # refuses a bad setting while that is still free
    check_seed(insecure_seed)
    if ledger is not None and not hasattr(ledger, "spend"):
        raise InputError("ledger must be a Ledger. Open a file with hushgraph.Ledger(path).")
    secure = insecure_seed is None
    guarantee = Guarantee(float(epsilon), float(delta), model, nodes, max_weight, secure)
    if not isinstance(ledger, Prepaid):
        if ledger is not None and needs.trial:
            needs.trial(Randomness.fresh(), guarantee)
        if needs.memory > _TRIFLING_BYTES:
            require_bytes(f"This job ({what})", needs.memory)
    if ledger is not None:
        if isinstance(ledger, Recipient):
            ledger.expect(stored=needs.stored)
        ledger.spend(what, epsilon, delta)
    elif secure:
        _note_untracked()
    return guarantee, Randomness.fresh() if insecure_seed is None else insecure_seed.next_stream()


@cache
def _note_untracked() -> None:
    # A log record goes to standard error unless the program says otherwise, and never raises.
    logging.getLogger("hushgraph").warning(UNTRACKED.format("ledger="))
