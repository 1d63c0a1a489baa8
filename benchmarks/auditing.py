"""What the attack recovers and the auditor finds, and their CPU times.

python benchmarks/auditing.py                 the attack, and audits of one pair
python benchmarks/auditing.py search          the search's power and its false alarms
python benchmarks/auditing.py table [NAME...] rows of the table in docs/auditing.md
python benchmarks/auditing.py ours [NAME...]  the search, on our own mechanisms
"""

import dataclasses
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from timing import machine, threads

import hushgraph as hg
from hushgraph.auditing.gray_box import ExactProtocol
from hushgraph.auditing.reconstruction import ceiling
from hushgraph.auditing.registry import CASES, find_cases

SIZE, SECRETS, TRIALS = 32, 5, 20_000
TABLE_TRIALS, SEARCH_TRIALS = 4000, 1200
# Cases that see a public function's whole result. Most others hold only for their own pair.
SEARCHED = """
    triangles/central triangles/one-round triangles/two-rounds edges/central edges/local
    degrees/central degree_distribution/central degree_distribution/local stars/central stars/local
    stars/central/3 stars/central/by-degrees transitivity/central summary/central
    four_cycles/central four_cycles/one-round four_cycles/two-rounds core_numbers/central
    core_numbers/levels densest_subgraph/central densest_subgraph/local densest_subgraph/levels
    group_table answer_cuts release_cuts/rr release_cuts/degrees-rr release_cuts/hashed-rr
    release_cuts/gaussian release_cuts/jl release_cuts/jl-fast release_cuts/jl-expander
    release_cuts/jl-sparsified release_cuts/mwem release_cuts/exponential
""".split()  # noqa: SIM905
# Each takes the same share of the risk, whichever others are asked for.
CONFIDENCE = 1 - 0.01 / (len(CASES) + len(SEARCHED))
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


def triangles_with_noise(scale: Callable[[hg.Graph, int], int], graph: hg.Graph) -> int:
    """Add integer noise, whose scale follows from the graph and its local sensitivity."""
    matrix = np.zeros((graph.size, graph.size))
    matrix[graph.low, graph.high] = matrix[graph.high, graph.low] = 1
    paths = matrix @ matrix
    np.fill_diagonal(paths, 0)
    return laplace(1 / max(scale(graph, paths.max()), 1), int((paths * matrix).sum()) // 6)


def search(name: str, run: Callable[[hg.Graph], object], repeats: int, **options: float) -> None:
    """Search again and again, against a claim of ε=1."""
    started = time.process_time()
    bounds = np.array([hg.audit(run, **options).epsilon_lower_bound for _ in range(repeats)])
    print(
        f"{name} {options or ''}: median {np.median(bounds):.2f} ({bounds.min():.2f} to "
        f"{bounds.max():.2f}), refuted {np.sum(bounds > 1)} of {repeats} times, "
        f"{(time.process_time() - started) / repeats:.1f} s",
        flush=True,
    )


def searches() -> None:
    """Search three broken mechanisms, and a sound one that loses exactly ε=1 on every pair."""
    search("local sensitivity", partial(triangles_with_noise, lambda _, local: local), 5)
    search("highest degree", partial(triangles_with_noise, lambda g, _: g.degrees.max()), 5)
    search("float noise", lambda graph: graph.edge_count + rng.laplace(0, 1), 5)
    for repeats, options in ((20, {}), (300, {"trials": 1000})):
        search("sound", lambda graph: laplace(1, graph.edge_count), repeats, **options)


def table(names: list[str]) -> None:
    """Print a row for each case, on its own pair."""
    for case in find_cases(names or None):
        found = case.audit(TABLE_TRIALS, 0, CONFIDENCE).epsilon_lower_bound
        claim = f"{case.epsilon:.3g} | {case.delta:g}".replace("1e-06", "10⁻⁶")
        print(f"| `{case.name}` | {claim} | {found:.2f} |", flush=True)


def search_ours(names: list[str]) -> None:
    """Search for a pair that is harder than the case's own."""
    for case in find_cases(names or None):
        if case.name in SEARCHED:
            free = dataclasses.replace(case, pair=None, sizes=(3, 4, 5, 6))
            found = free.audit(SEARCH_TRIALS, 0, CONFIDENCE)
            print(f"{case.name}, which claims {case.epsilon:g}: {found}", flush=True)


def attacks_and_audits() -> None:
    """Measure the attack, and the audit of one pair."""
    audit("discrete Laplace, ε=1", partial(laplace, 1), 300, 1)
    audit("half the noise", partial(laplace, 2), 20, 2)
    audit("a spread that doubles", lambda secret: rng.normal(0, 1 + secret), 20, np.inf)
    audit("one of 3,000 coordinates", one_of_many, 2, 2)
    attack("exact", ExactProtocol())
    for share in (0.05, 0.25, 1):
        attack(f"noise of {share}n² on the count", NoisyCount(share * SIZE**2), queries=8 * SIZE**2)
    for epsilon in (0.5, 1, 2, 4, 8):
        ours = hg.RandomizedResponseProtocol(epsilon, insecure_seed=hg.InsecureSeed(0))
        attack(f"randomized response, ε={epsilon}", ours, epsilon)


if __name__ == "__main__":
    print(machine())
    with threads(1):
        match sys.argv[1:]:
            case ["search"]:
                searches()
            case ["table", *names]:
                table(names)
            case ["ours", *names]:
                search_ours(names)
            case []:
                attacks_and_audits()
            case _:
                sys.exit(__doc__)
