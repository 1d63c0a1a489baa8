"""What the attack recovers and the auditor finds, and their times beside the bare calls."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from timing import machine, threads

import hushgraph as hg
from hushgraph.auditing.ceiling import ceiling
from hushgraph.auditing.gray_box import ExactProtocol

SIZE, SECRETS, TRIALS = 32, 5, 20_000
rng = np.random.default_rng(0)


class NoisyCount(ExactProtocol):
    """Exact lists, and fresh normal noise on the final count."""

    def __init__(self, deviation: float) -> None:
        self._deviation = deviation

    def estimate(self, reports: list[bytes]) -> float:
        return super().estimate(reports) + rng.normal(0, self._deviation)


def attack(name: str, protocol: object, epsilon: float | None = None, **options: int) -> None:
    """Attack several uniform secrets."""
    started = time.process_time()
    results = [
        hg.reconstruct(
            protocol, rng.integers(2, size=(SIZE, SIZE)), epsilon=epsilon, seed=seed, **options
        )
        for seed in range(SECRETS)
    ]
    seconds = (time.process_time() - started) / SECRETS
    shares = [result.fraction_correct for result in results]
    line = (
        f"{name}: {np.mean(shares):.3f} ({min(shares):.3f} to {max(shares):.3f}), {seconds:.1f} s"
    )
    if epsilon:
        line += f", ceiling {ceiling(epsilon):.3f}, refuted {sum(r.refuted for r in results)} times"
    print(line, flush=True)


def laplace(epsilon: float, secret: int) -> int:
    """Add discrete Laplace noise."""
    chance = -np.expm1(-epsilon)
    return secret + rng.geometric(chance) - rng.geometric(chance)


def one_of_many(secret: int) -> np.ndarray:
    """Hide a report at ε=2 among 3,000 numbers."""
    values = rng.standard_normal(3000)
    values[1234] = laplace(2, secret)
    return values


def audit(name: str, run: Callable[[int], object], repeats: int, truth: float) -> None:
    """Audit again and again, and time that beside the runs alone."""
    started = time.process_time()
    for secret in [0, 1] * TRIALS:
        run(secret)
    bare, started = time.process_time() - started, time.process_time()
    bounds = np.array([hg.audit(run, 0, 1, TRIALS).epsilon_lower_bound for _ in range(repeats)])
    seconds = (time.process_time() - started) / repeats
    print(
        f"{name}: median {np.median(bounds):.2f} ({bounds.min():.2f} to {bounds.max():.2f}), "
        f"{np.sum(bounds > truth)} of {repeats} above the truth, "
        f"{seconds:.2f} s, of which the runs {bare:.2f} s",
        flush=True,
    )


if __name__ == "__main__":
    print(machine())
    with threads(1):
        audit("discrete Laplace, ε=1", partial(laplace, 1), 300, 1)
        audit("half the noise", partial(laplace, 2), 20, 2)
        audit("a spread that doubles", lambda secret: rng.normal(0, 1 + secret), 20, np.inf)
        audit("one of 3,000 coordinates", one_of_many, 2, 2)
        attack("exact", ExactProtocol())
        for share in (0.05, 0.25, 1):
            attack(
                f"noise of {share}n² on the count", NoisyCount(share * SIZE**2), queries=8 * SIZE**2
            )
        for epsilon in (0.5, 1, 2, 4, 8):
            ours = hg.RandomizedResponseProtocol(epsilon, insecure_seed=hg.InsecureSeed(0))
            attack(f"randomized response, ε={epsilon}", ours, epsilon)
