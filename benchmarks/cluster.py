"""One round on single-threaded Dask workers: one against two, and the cost model against runs."""

from fractions import Fraction
from functools import partial

from distributed import Client, LocalCluster
from timing import best_seconds, machine, real_graph

import hushgraph as hg
from hushgraph.kernels.bitmatrix import Band, band_triangles
from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.mechanisms.local.pair_bits import randomize_pairs
from hushgraph.mechanisms.local.redrawn_graph import RedrawnGraph
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.system.workers import Workers

RESPONSE = RandomizedResponse.at(Fraction(1))


def unit_costs() -> tuple[float, float]:
    """Seconds to draw one pair's bit, and to count one triple, from two bands of 30,000 nodes."""
    graph = hg.lookalike(32_768, 10, 0.2)
    owned = lower_neighbours(graph.roster.positions, graph.low, graph.high)

    def draw(start: int) -> Band:
        return randomize_pairs(start, owned.block(start, start + 512), RESPONSE, Randomness.fresh())

    upper, lower = draw(32_256), draw(29_696)
    per_bit = best_seconds(partial(draw, 32_256)) / (512 * 32_768)
    return per_bit, best_seconds(partial(band_triangles, upper.words, *lower)) / (512**2 * 30_208)


def model_seconds(size: int, threads: int, per_bit: float, per_triple: float) -> float:
    """Each slab draws every row up to its end, and the error bar draws all rows once more."""
    slabs = RedrawnGraph(size, None, Workers(threads))._slabs
    bits = size**2 / 2 + sum(slab[-1][1] ** 2 / 2 for slab in slabs)
    return (per_bit * bits + per_triple * size**3 / 6) / threads


if __name__ == "__main__":
    print(machine())
    costs = unit_costs()
    print("{:.2g} s for a bit, {:.2g} s for a triple".format(*costs))
    graphs = {"email-enron": real_graph("email-enron")}
    graphs |= {f"{size:,} nodes": hg.lookalike(size, 10, 0.2) for size in (73_000, 110_000)}
    seconds = {}
    for workers in (1, 2):
        local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
        with LocalCluster(n_workers=workers, threads_per_worker=1, **local) as cluster:
            client = Client(cluster)
            for name, graph in list(graphs.items())[: 2 * workers - 1]:
                count = partial(
                    hg.triangles, graph, epsilon=1, model="local", rounds=1, cluster=client
                )
                seconds[name, workers] = best_seconds(count, 4 if name == "email-enron" else 1)
                model = model_seconds(graph.size, workers, *costs)
                print(f"{name} on {workers}: {seconds[name, workers]:.2f} s, model {model:.2f} s")
            client.close()
    print(f"two workers: {seconds['email-enron', 1] / seconds['email-enron', 2]:.2f} times one")
