"""The two-round and central triangle counts, each beside its baseline."""

from functools import partial

import igraph
import numpy as np
from one_round import against_product
from timing import REAL_GRAPHS, best_seconds, machine, peak_bytes, real_graph, threads

import hushgraph as hg

MILLION = "hg.lookalike(1_000_000, 20, 0.1)"


def real_graphs() -> None:
    """Time a count with its loading, as the peers' times were taken."""
    for name in REAL_GRAPHS:

        def count(name: str = name) -> None:
            hg.triangles(real_graph(name), epsilon=1, model="local")

        print(f"{name}: {best_seconds(count, 3):.3f} s with loading")


def against_igraph(name: str, graph: hg.Graph) -> None:
    """Time both models, on new rosters, against igraph's exact count by way of transitivity."""
    theirs = igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))
    exact = best_seconds(theirs.transitivity_undirected, 2)

    def count(model: str) -> None:
        fresh = hg.Graph.from_pairs(graph.size, graph.low, graph.high)
        hg.triangles(fresh, epsilon=1, model=model)

    for model in ("local", "central"):
        ours = best_seconds(partial(count, model), 2)
        print(f"{name}, {model}: {ours:.2f} s, igraph {exact:.2f} s, ratio {ours / exact:.2f}")


if __name__ == "__main__":
    print(machine())
    against_product(rounds=2)
    with threads(1):
        real_graphs()
        against_igraph("look-alike", hg.lookalike(1_000_000, 20, 0.1))
        ends = np.random.default_rng(0).integers(1_000_000, size=(2, 10_000_000))
        against_igraph("uniform", hg.Graph.from_pairs(1_000_000, *ends))
        ends = np.array(igraph.Graph.Barabasi(1_000_000, 10).get_edgelist()).T
        against_igraph("preferential attachment", hg.Graph.from_pairs(1_000_000, *ends))
    code = f"import hushgraph as hg\nhg.triangles({MILLION}, epsilon=1, model='local')"
    print(f"10⁶ nodes and 10⁷ ties: {peak_bytes(code) / 2**30:.2f} GiB with the graph's making")
