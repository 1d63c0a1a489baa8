"""`reconstruct`: the Ω(n²) lower bound for one round, run as an attack on a protocol."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from hushgraph.arrays import Bools
from hushgraph.auditing import attackers
from hushgraph.auditing.attackers import choices_from
from hushgraph.auditing.gray_box import GrayBox, OnDevices
from hushgraph.errors import InputError, check_confidence, check_whole
from hushgraph.evaluation.own_protocols import as_protocol
from hushgraph.mechanisms.local.protocol import LocalProtocol
from hushgraph.privacy.guarantee import Amount, exact_delta, exact_epsilon

Attacker = Literal["least-squares", "exhaustive"]

MAX_SIZE = 128
MAX_QUERIES = 500_000
_SETTLED = 0.15  # a standard error at which rounding hardly ever goes wrong


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """What an attack recovered, and what that says of the claim, if one was given."""

    secret: Bools = field(repr=False)
    recovered: Bools = field(repr=False)
    queries: int
    epsilon: float | None
    delta: float
    confidence: float

    @property
    def fraction_correct(self) -> float:
        """The share of the secret's bits that were recovered. Guessing gets a half."""
        return float(np.mean(self.secret == self.recovered))

    @property
    def ceiling(self) -> float | None:
        """The highest expected share that the claim allows."""
        return None if self.epsilon is None else ceiling(self.epsilon, self.delta)

    @property
    def p_value(self) -> float | None:
        """A bound on the chance of recovering so much, if the claim is true."""
        if self.epsilon is None:
            return None
        correct = int(np.sum(self.secret == self.recovered))
        return chance_of_recovering(correct, self.secret.size, self.epsilon, self.delta)

    @property
    def refuted(self) -> bool:
        """Whether the claim is false, at the stated confidence."""
        return (chance := self.p_value) is not None and chance < 1 - self.confidence

    @property
    def verdict(self) -> str:
        """The conclusion, in words."""
        if self.epsilon is None:
            return "no ε was claimed"
        claim = f"ε={self.epsilon:g}, δ={self.delta:g}"
        if self.refuted:
            return f"{claim} is refuted, with {100 * self.confidence:g}% confidence"
        return f"{claim} is not refuted, which does not prove it"

    def to_dict(self) -> dict[str, Any]:
        """The figures and the verdict, for JSON."""
        names = "fraction_correct queries epsilon delta ceiling p_value confidence refuted verdict"
        return {"size": len(self.secret)} | {name: getattr(self, name) for name in names.split()}

    def __str__(self) -> str:
        return f"{self.fraction_correct:.1%} of {self.secret.size:,} bits recovered; {self.verdict}"


def reconstruct(
    protocol: Any,
    secret: ArrayLike,
    *,
    epsilon: Amount | None = None,
    delta: Amount = 0.0,
    queries: int | None = None,
    attacker: Attacker = "least-squares",
    confidence: float = 0.99,
    seed: int | None = None,
) -> Reconstruction:
    """Hide a secret in a graph, and recover it from a protocol's triangle counts.

    Parameters
    ----------
    protocol
        Has ``randomize(node, neighbors, n) -> report`` and ``estimate(reports) -> float``.
        A class, or a function that makes a protocol, is given ``epsilon`` if it takes that.
    secret
        An n×n array of bits. The graphs have 3n nodes.
    epsilon, delta
        The protocol's claim for one tie, over all reports. The ceiling holds for uniform secrets
        only, so with a claim the secret is XORed with random bits first, and the guess afterwards.
    queries
        How many outer-product queries to ask: by default 8n², and 16n² more if the answers are
        too noisy to settle the fit.
    attacker
        "exhaustive" is the one in the proof, and takes n up to 4.
    confidence
        How sure a refutation must be.
    seed
        Fixes the queries and the XOR, but not the protocol's noise.

    Returns
    -------
    A `Reconstruction`, with ``fraction_correct``, the ``ceiling`` that the claim allows, and a
    ``verdict``.

    Privacy
    -------
    None. It is an attack, so give it a made-up secret. It can show that a claim is false, but never
    that it is true.

    References
    ----------
    Eden, Liu, Raskhodnikova and Smith, "Triangle Counting with Local Edge Differential Privacy"
        (2023).

    Examples
    --------
    >>> import hushgraph as hg
    >>> hg.reconstruct(hg.RandomizedResponseProtocol(50), [[1, 0], [1, 1]], seed=0).fraction_correct
    1.0
    """
    bits = _checked_secret(secret)
    size = len(bits)
    is_ours = isinstance(protocol, LocalProtocol)
    made = OnDevices(protocol, 3 * size) if is_ours else as_protocol(protocol, epsilon)
    if attacker not in ("least-squares", "exhaustive"):
        raise InputError(f"attacker must be 'least-squares' or 'exhaustive', not {attacker!r}.")
    if attacker == "exhaustive" and size > attackers.MAX_EXHAUSTIVE:
        raise InputError(
            f"The exhaustive attacker tries every matrix, so it takes n up to "
            f"{attackers.MAX_EXHAUSTIVE}, not {size}. Use 'least-squares'."
        )
    usual = max(8 * size**2, 256)
    batches = [usual, 2 * usual] if queries is None else [queries]
    check_whole("queries", batches[0], 1, MAX_QUERIES)
    check_confidence(confidence)
    claim = None if epsilon is None else float(exact_epsilon(epsilon)), float(exact_delta(delta))

    # A child stream, which is apart from a secret that the caller drew from the same seed.
    choices = choices_from(seed).spawn(1)[0]
    mask = np.zeros_like(bits) if epsilon is None else choices.random(bits.shape) < 0.5
    guess, asked = _attack(GrayBox(made, bits ^ mask), attacker, batches, choices)
    return Reconstruction(bits, guess ^ mask, asked, *claim, confidence)


def _attack(
    box: GrayBox, attacker: Attacker, batches: list[int], choices: np.random.Generator
) -> tuple[Bools, int]:
    """Ask batches of queries until the guess is settled. Returns it, and how many were asked."""
    queries = attackers.random_queries(box.size, sum(batches), choices)
    answers = np.empty(0)
    for batch in batches:
        answers = np.append(answers, box.outer_products(*queries[:, len(answers) :][:, :batch]))
        if not len(usable := np.flatnonzero(np.isfinite(answers))):
            raise InputError("The protocol's estimates are NaN or infinite. Have it give numbers.")
        left, right = queries[:, usable]
        if attacker == "exhaustive":
            return attackers.exhaustive(left, right, answers[usable]), len(answers)
        guess, error = attackers.least_squares(left, right, answers[usable])
        if error < _SETTLED:
            break
    return guess, len(answers)


def _checked_secret(secret: ArrayLike) -> Bools:
    try:
        array = np.array(secret, dtype=float)
    except (ValueError, TypeError):
        raise InputError("The secret must be a square array of 0s and 1s.") from None
    if array.ndim != 2 or not 1 <= array.shape[0] == array.shape[1] <= MAX_SIZE:
        raise InputError(
            f"The secret must be n×n, with n from 1 to {MAX_SIZE}, not of shape {array.shape}."
        )
    if not np.isin(array, (0, 1)).all():
        raise InputError("The secret must hold only 0s and 1s. Compare it with a threshold first.")
    return array > 0


def ring_secret(size: int) -> Bools:
    """A secret of rings, in which the eye can tell how much came back."""
    row, column = np.indices((size, size)) / size
    return np.hypot(row - 0.4, column - 0.35) * 7 % 2 < 1


def ceiling(epsilon: float, delta: float = 0.0) -> float:
    """The highest expected share, if the protocol is (ε, δ)-private and so the attack (2ε, 2δ)."""
    return min(1 - (1 - 2 * delta) * _least_error(epsilon), 1)


def chance_of_recovering(correct: int, bits: int, epsilon: float, delta: float = 0.0) -> float:
    """Bound the probability of this many right guesses or more, if the claim is true.

    The guesses may depend on each other in any way. At δ=0, whatever the output and the earlier
    bits, the next guess is right with probability at most the ceiling, so a binomial tail is a
    bound. The term for δ is that of Steinke, Nasr and Jagielski, "Privacy Auditing with One (1)
    Training Run" (2023).
    """
    from scipy.special import bdtr

    # tails[i] is the binomial probability of correct − i or more.
    tails = bdtr(np.arange(bits - correct, bits + 1), bits, _least_error(epsilon))
    steepest = np.max((tails[1:] - tails[0]) / np.arange(1, len(tails)), initial=0)
    return min(float(tails[0] + 2 * bits * 2 * delta * steepest), 1)


def _least_error(epsilon: float) -> float:
    odds = math.exp(-2 * epsilon)
    return odds / (1 + odds)
