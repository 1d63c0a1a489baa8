"""The error and the intervals of the triangle counts on the public graphs."""

import math

import numpy as np
from scipy import sparse
from timing import REAL_GRAPHS, real_graph

import hushgraph as hg
from hushgraph.cli.tables import print_table
from hushgraph.evaluation.imola import imola_triangles
from hushgraph.kernels.triangles import most_common_neighbours

EPSILONS = (0.5, 1, 2)
# The least relative RMSE, in %, of the peers that docs/accuracy.md names.
BEST_PEER = {
    "email-eu-core": (41, 11.8, 2.1),
    "facebook": (8.3, 3.0, 0.84),
    "wiki-vote": (23, 6.2, 2.3),
    "email-enron": (34, 8.0, 2.8),
}
FORMATS = {"relative_rmse": ".2%", "coverage": ".1%"}


def measure(name: str, protocol: str, epsilons: tuple[float, ...], trials: int) -> list[dict]:
    """Run one protocol, with its bias in standard errors of the mean."""
    rows = hg.evaluate(real_graph(name), protocols=[protocol], epsilons=epsilons, trials=trials)
    kept = ("epsilon", "rmse", "relative_rmse", "coverage", "width")
    return [
        {"graph": name, "trials": trials, **{key: row[key] for key in kept}}
        | {"bias_z": row["bias"] / row["rmse"] * math.sqrt(trials)}
        for row in rows
    ]


def one_round_formula(graph: hg.Graph, epsilon: float) -> float:
    """The exact deviation of the one-round count."""
    half = sparse.csr_array((np.ones(graph.edge_count), (graph.low, graph.high)), (graph.size,) * 2)
    common = sparse.triu((half + half.T) @ (half + half.T), 1).data
    variance = math.exp(epsilon) / math.expm1(epsilon) ** 2
    return math.sqrt(
        variance * (common @ common)
        + variance**2 * graph.edge_count * (graph.size - 2)
        + variance**3 * math.comb(graph.size, 3)
    )


def one_round() -> list[dict]:
    rows = []
    for name in REAL_GRAPHS:
        cells = ((1,), 250) if name == "email-enron" else (EPSILONS, 300)
        for row in measure(name, "one-round", *cells):
            formula = one_round_formula(real_graph(name), row["epsilon"])
            rows.append(row | {"over_formula": row["rmse"] / formula})
    return rows


def two_rounds() -> list[dict]:
    rows = []
    for name in REAL_GRAPHS:
        measured = measure(name, "two-rounds", EPSILONS, 150 if name == "email-enron" else 500)
        for row, peer in zip(measured, BEST_PEER[name], strict=True):
            rows.append(row | {"times_below_peer": peer / 100 / row["relative_rmse"]})
    ratios = [row["times_below_peer"] for row in rows]
    print(f"geometric mean: {math.exp(np.log(ratios).mean()):.2f} times below the best peer")
    return rows


def large_epsilons() -> list[dict]:
    """Two rounds where one is the default, for the width of their intervals."""
    trials = dict.fromkeys(REAL_GRAPHS, 300) | {"email-enron": 150}
    return [
        row for name in REAL_GRAPHS for row in measure(name, "two-rounds", (4, 8), trials[name])
    ]


def central() -> list[dict]:
    rows = []
    for name in REAL_GRAPHS:
        graph = real_graph(name)
        overlap = most_common_neighbours(graph.size, graph.low, graph.high)
        (row,) = measure(name, "central", (1,), 1000)
        rows.append(row | {"L": overlap, "over_L": row["rmse"] / overlap})
    return rows


def baseline() -> list[dict]:
    """Imola et al. with the margin tuned on the true graph, as their published figures are."""
    seed = hg.InsecureSeed(0)
    margins = {
        margin: lambda graph, epsilon, margin=margin: imola_triangles(
            graph, epsilon, seed.next_stream(), margin=margin
        )
        for margin in (0, 10, 20, 40)
    }
    rows = []
    for name in REAL_GRAPHS:
        for epsilon in EPSILONS:
            runs = hg.evaluate(real_graph(name), protocols=margins, epsilons=[epsilon], trials=30)
            best = min(runs, key=lambda row: row["rmse"])
            found = {"margin": best["protocol"], "relative_rmse": best["relative_rmse"]}
            rows.append({"graph": name, "epsilon": epsilon, **found})
    return rows


if __name__ == "__main__":
    for table in (two_rounds, large_epsilons, central, baseline, one_round):
        print(f"\n{table.__name__}")
        print_table(table(), FORMATS)
