"""How near synthetic graphs come to real ones, how often their intervals hold, and their speed.

Name the parts to run: accuracy, person, workplace, scale. By default all run.
"""

import sys
import time

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from timing import GRAPHS, REAL_GRAPHS, machine, peak_bytes, real_graph, threads

import hushgraph as hg
from hushgraph.evaluation.synthetic import SIX_ERRORS, compare_synthetic
from hushgraph.mechanisms.synthetic.figures import Ties

# The least error of PrivGraph and DGG at ε=1, in the order of SIX_ERRORS.
BEST_PEER = {
    "email-eu-core": (0.07, 0.09, 0.03, 0.11, 0.06, 0.11),
    "facebook": (0.34, 0.40, 0.48, 0.45, 0.03, 0.05),
    "wiki-vote": (0.09, 0.60, 0.18, 0.72, 0.18, 0.18),
}
SMALL_GRAPHS = ["netrepo-socfb-caltech36.mtx", "out.arenas-jazz", "celegansneural.gml"]
TRIALS = 12


def print_errors(name: str, graph: hg.Graph, trials: int = TRIALS, **options: object) -> np.ndarray:
    """Print one graph's mean errors, and give the six."""
    rows = {row["figure"]: row for row in compare_synthetic(graph, 1, trials, 0, **options).rows}
    errors = {figure: row["error"] for figure, row in rows.items() if row["error"] is not None}
    six = np.array([errors[figure] for figure in SIX_ERRORS])
    print(name, *(f"{figure} {error:.3f}," for figure, error in errors.items()), end=" ")
    print(f"mean of six {six.mean():.3f}, AMI {rows['communities_ami']['synthetic']:.2f}")
    return six


def accuracy() -> None:
    """The errors, the score against the best peer, the intervals' coverage and the CPU time."""
    graphs = {name: real_graph(name) for name in REAL_GRAPHS}
    for name in SMALL_GRAPHS:
        graphs[name] = hg.read_graph(GRAPHS.parent / "inputs" / "formats" / name, nodes="public")
    ratios, covered, seed = [], {}, hg.InsecureSeed(1)
    for name, graph in graphs.items():
        six = print_errors(name, graph)
        ratios += list(BEST_PEER[name] / np.maximum(six, 0.01)) if name in BEST_PEER else []
        truth, seconds = Ties(graph.size, graph.low, graph.high).summary(), []
        for _ in range(8):
            started = time.process_time()
            made = hg.synthesize(graph, epsilon=1, insecure_seed=seed)
            seconds.append(time.process_time() - started)
            for figure, (measured, _) in made.figures.items():
                low, high = measured.interval()
                covered.setdefault(figure, []).append(low <= truth[figure] <= high)
        print(f"  median CPU seconds: {np.median(seconds):.3f}")
    print(f"score: {np.exp(np.mean(np.log(ratios))):.1f}")
    print("coverage:", *(f"{name} {np.mean(held):.0%}," for name, held in covered.items()))


def person() -> None:
    """The errors where each person is protected."""
    for name in REAL_GRAPHS:
        print_errors(name, real_graph(name), 5, protect="person")


def final_size(matrix: sparse.csr_array, rate: float, random: np.random.Generator) -> float:
    """The mean share infected from one random person, if each unit of weight infects so often."""
    ties, sizes = sparse.triu(matrix).tocoo(), []
    for _ in range(200):
        kept = random.random(ties.nnz) < -np.expm1(-rate * ties.data)
        passed = sparse.coo_array((ties.data[kept], (ties.row[kept], ties.col[kept])), ties.shape)
        parts = np.bincount(connected_components(passed, directed=False)[1])
        sizes.append(np.sum((parts / ties.shape[0]) ** 2))
    return float(np.mean(sizes))


def workplace() -> None:
    """Contact time inside departments, and epidemics, against the true graph without any cap."""
    groups = hg.read_groups(GRAPHS / "workplace-labels.txt")
    graph = hg.read_graph(GRAPHS / "workplace-contacts.dat.gz", nodes=groups, columns="2,3")
    half = sparse.csr_array((graph.weights, (graph.low, graph.high)), (graph.size, graph.size))
    random, seed, rates = np.random.default_rng(0), hg.InsecureSeed(0), (0.002, 0.003, 0.005, 0.01)
    department = np.array([groups[node] for node in graph.nodes])
    inside = np.average(department[graph.low] == department[graph.high], weights=graph.weights)
    truth = np.array([inside, *(final_size(half, rate, random) for rate in rates)])
    print(f"share inside, and final sizes at the rates {rates}: {truth.round(3)}")
    for cap in (200, 500, 2000):
        found = []
        for _ in range(20):
            made = hg.synthesize(
                graph, epsilon=1, groups=groups, max_weight=cap, insecure_seed=seed
            )
            sizes = [final_size(made.to_scipy(), rate, random) for rate in rates]
            found.append([made.figures["share_of_weight_inside_groups"].drawn, *sizes])
        errors = 100 * np.abs(found - truth)
        print(f"max_weight={cap}: mean error {errors.mean(axis=0).round(1)} points,", end=" ")
        print(f"within 5 points in {(errors <= 5).mean(axis=0).round(2)} of runs")


def scale() -> None:
    """Time and peak memory, the look-alike's own included, at a mean degree of 20."""
    for size in (10_000, 100_000, 1_000_000):
        code = f"""
import sys, time, hushgraph as hg
graph, seed = hg.lookalike({size}, 20, 0.1), hg.InsecureSeed(0)
hg.synthesize(hg.lookalike(100, 8, 0.2), epsilon=9, insecure_seed=seed)
started = time.process_time()
hg.synthesize(graph, epsilon=1, insecure_seed=seed)
print(f"{size:,} nodes: {{time.process_time() - started:.1f}} CPU s", end=", ", file=sys.stderr)
"""
        print(f"{peak_bytes(code) / 2**30:.2f} GiB", flush=True)


if __name__ == "__main__":
    print(machine())
    with threads(1):
        for part in (accuracy, person, workplace, scale):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
