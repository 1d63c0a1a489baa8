"""The statistics besides triangles: their time beside igraph's, and their error at ε=1.

Give "speed" or "error" to run only that half.
"""

import sys
from functools import partial

import igraph
import numpy as np
from timing import REAL_GRAPHS, best_seconds, machine, real_graph, threads

import hushgraph as hg

TIMED = ["edges", "degrees", "degree_distribution", "stars", "core_numbers", "densest_subgraph"]


def against_igraph(name: str, graph: hg.Graph) -> None:
    """Time each statistic, with nothing cached, against igraph's exact core numbers."""
    theirs = igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))
    exact = best_seconds(theirs.coreness, 3)
    print(f"{name}, {graph.edge_count:,} ties: igraph's core numbers take {exact:.2f} s")

    def run(statistic: str, model: str) -> None:
        fresh = hg.Graph(type(graph.roster)(range(graph.size)), graph.low, graph.high, "public")
        getattr(hg, statistic)(fresh, epsilon=1, model=model)

    for statistic in TIMED:
        times = [best_seconds(partial(run, statistic, model), 3) for model in ("local", "central")]
        local, central = (f"{ours:.2f} s, ratio {ours / exact:.2f}" for ours in times)
        print(f"  {statistic}: local {local}; central {central}")


def speed() -> None:
    """Three shapes of graph on a million nodes, on one thread."""
    with threads(1):
        against_igraph("look-alike", hg.lookalike(1_000_000, 20, 0.1))
        ends = np.random.default_rng(0).integers(1_000_000, size=(2, 3_000_000))
        against_igraph("sparse and uniform", hg.Graph.from_pairs(1_000_000, *ends))
        ends = np.array(igraph.Graph.Barabasi(1_000_000, 10).get_edgelist()).T
        against_igraph("preferential attachment", hg.Graph.from_pairs(1_000_000, *ends))


def report(graph: hg.Graph, statistic: str, trials: int, *scores: str, **options: object) -> None:
    """Print some scores of each protocol."""
    for row in hg.evaluate(graph, statistic, epsilons=[1], trials=trials, **options):
        figures = ", ".join(f"{score} {row[score]:.3g}" for score in (*scores, "seconds"))
        print(f"  {options.get('k', '')}{statistic}, {row['protocol']}: {figures}", flush=True)


def error() -> None:
    """Every statistic on the public graphs."""
    counted = ("relative_rmse", "coverage", "width")
    for name in REAL_GRAPHS:
        print(name)
        graph = real_graph(name)
        report(graph, "core-numbers", 20, "mean_factor")
        report(graph, "densest-subgraph", 20, "density_ratio")
        report(graph, "degree-distribution", 50, "distance")
        report(graph, "edges", 1000, *counted)
        for k in (2, 3):
            report(graph, "stars", 1000, *counted, k=k)
        is_facebook = name == "facebook"
        report(graph, "transitivity", 200 if is_facebook else 20, *counted)
        local = None if graph.size < 10_000 else ["central"]
        report(graph, "four-cycles", 60 if is_facebook else 10, *counted, protocols=local)


if __name__ == "__main__":
    print(machine())
    for half in (speed, error):
        if sys.argv[1:] in ([], [half.__name__]):
            half()
