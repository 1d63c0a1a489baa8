"""The one-round count and the samplers, each beside its baseline."""

from fractions import Fraction
from functools import partial

import numpy as np
import opendp.prelude as dp
from timing import GRAPHS, best_seconds, machine, peak_bytes, real_graph, threads

import hushgraph as hg
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace


def product_seconds(size: int) -> float:
    """Time the float32 product that counts the triangles of a dense graph."""
    matrix = (np.random.default_rng(0).random((size, size)) < 0.27).astype(np.float32)
    return best_seconds(lambda: ((matrix @ matrix) * matrix).sum(), 3)


def against_product(rounds: int) -> None:
    """Time whole local counts, each on a new roster so that nothing is cached."""
    for name, graph in {
        "facebook": real_graph("facebook"),
        "look-alike": hg.lookalike(5000, 40, 0.3),
    }.items():

        def count(graph: hg.Graph = graph) -> None:
            fresh = hg.Graph(type(graph.roster)(graph.nodes), graph.low, graph.high, "public")
            hg.triangles(fresh, epsilon=1, model="local", rounds=rounds)

        with threads(1):
            ours, theirs = best_seconds(count, 10), product_seconds(graph.size)
        print(f"{name}: {ours * 1e3:.1f} ms, product {theirs:.2f} s, {theirs / ours:.0f} times")


def enron() -> None:
    """Compare one thread with two, and measure the memory."""
    count = partial(hg.triangles, real_graph("email-enron"), epsilon=1, model="local", rounds=1)
    seconds = []
    for thread_count in (1, 2):
        with threads(thread_count):
            seconds.append(best_seconds(count, 3))
    one, two = seconds
    peak = peak_bytes(
        "import hushgraph as hg\n"
        f"graph = hg.read_graph({str(GRAPHS / 'email-enron.txt')!r}, nodes='public')\n"
        "hg.triangles(graph, epsilon=1, model='local', rounds=1)"
    )
    print(f"email-enron: {one:.2f} s, two threads {one / two:.2f} times, {peak / 2**20:.0f} MiB")


def samplers() -> None:
    """Compare the rate of each sampler with that of OpenDP's vector form."""
    dp.enable_features("contrib")
    source, few, many = Randomness.fresh(), 50_000, 2_000_000
    integers, zeros = dp.vector_domain(dp.atom_domain(T=int)), np.zeros(few, dtype=np.int32)
    bits = dp.m.make_randomized_response_bitvec(
        dp.bitvector_domain(max_weight=1), dp.discrete_distance(), f=2 / (1 + np.e)
    )
    for name, ours, theirs in [
        (
            "discrete Laplace",
            partial(DiscreteLaplace(Fraction(2)).sample, many, source),
            partial(dp.m.make_laplace(integers, dp.l1_distance(T=int), 2.0), zeros),
        ),
        (
            "discrete Gaussian",
            partial(DiscreteGaussian(Fraction(100)).sample, many, source),
            partial(dp.m.make_gaussian(integers, dp.l2_distance(T=int), 10.0), zeros),
        ),
        (
            "randomized bits",
            partial(RandomizedResponse.at(Fraction(1)).flips, many // 64, source),
            partial(bits, bytes(few // 8)),
        ),
    ]:
        rate, their_rate = many / best_seconds(ours), few / best_seconds(theirs, 3)
        print(f"{name}: {rate:,.0f}/s, OpenDP {their_rate:,.0f}/s, {rate / their_rate:.0f} times")


if __name__ == "__main__":
    print(machine())
    against_product(rounds=1)
    enron()
    samplers()
