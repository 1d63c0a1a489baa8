"""The one gate between checked input and noise."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, Protocol

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness, check_seed
from hushgraph.tasks import thread_count


class Budget(Protocol):
    """What can be passed as ``ledger=``."""

    def spend(self, what: str, epsilon: Fraction, delta: Fraction) -> None:
        """Record a spend durably, or refuse it by raising."""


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
) -> tuple[Guarantee, Randomness]:
    """Pay for one release, and get its guarantee and the key for its noise.

    Call it after every check of the input, so that bad input spends nothing. The key comes only
    from here, so no result can exist before its spend does.
    """
    thread_count()  # refuses a bad setting while that is still free
    check_seed(insecure_seed)
    if ledger is not None:
        if not hasattr(ledger, "spend"):
            raise InputError("ledger must be a Ledger. Open a file with hushgraph.Ledger(path).")
        ledger.spend(what, epsilon, delta)
    secure = insecure_seed is None
    guarantee = Guarantee(float(epsilon), float(delta), model, nodes, max_weight, secure)
    return guarantee, Randomness.fresh() if insecure_seed is None else insecure_seed.next_stream()
