"""How near synthetic graphs come to real ones, how often their intervals hold, and their speed.

Name the parts to run: accuracy, intervals, weights, person, workplace, scale. By default all run.
"""

import sys
import time
from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from timing import GRAPHS, REAL_GRAPHS, machine, peak_bytes, real_graph, threads

import hushgraph as hg
from hushgraph.evaluation.lookalike import lookalike_with_communities
from hushgraph.evaluation.synthetic import SIX_ERRORS, compare_synthetic
from hushgraph.mechanisms.synthetic.fidelity import drawn_figures, measured_figures
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.measuring import measure
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job

# The least error of PrivGraph and DGG at ε=1, in the order of SIX_ERRORS.
BEST_PEER = {
    "email-eu-core": (0.07, 0.09, 0.03, 0.11, 0.06, 0.11),
    "facebook": (0.34, 0.40, 0.48, 0.45, 0.03, 0.05),
    "wiki-vote": (0.09, 0.60, 0.18, 0.72, 0.18, 0.18),
}
SMALL_GRAPHS = ["netrepo-socfb-caltech36.mtx", "out.arenas-jazz", "celegansneural.gml"]
SPARSE = [(2000, 10, 0.3), (5000, 7, 0.15)]
RELATIVE = ("ties", "two_stars", "triangles", "mean_weight")
TRIALS, INTERVAL_RUNS, WORKPLACE_RUNS = 12, 200, 100


def real_graphs() -> dict[str, hg.Graph]:
    """The large public graphs, and three small ones."""
    folder = GRAPHS.parent / "inputs" / "formats"
    small = {name: hg.read_graph(folder / name, nodes="public") for name in SMALL_GRAPHS}
    return {name: real_graph(name) for name in REAL_GRAPHS} | small


def print_errors(name: str, graph: hg.Graph, trials: int = TRIALS, **options: object) -> np.ndarray:
    """Print one graph's mean errors, and give the six."""
    rows = {row["figure"]: row for row in compare_synthetic(graph, 1, trials, 0, **options).rows}
    errors = {figure: row["error"] for figure, row in rows.items() if row["error"] is not None}
    six = np.array([errors[figure] for figure in SIX_ERRORS])
    print(name, *(f"{figure} {error:.3f}," for figure, error in errors.items()), end=" ")
    print(f"mean of six {six.mean():.3f}, AMI {rows['communities_ami']['synthetic']:.2f}")
    return six


def accuracy() -> None:
    """The errors, the score against the best peer, and the CPU time."""
    ratios, seed = [], hg.InsecureSeed(1)
    for name, graph in real_graphs().items():
        six, seconds = print_errors(name, graph), []
        ratios += list(BEST_PEER[name] / np.maximum(six, 0.01)) if name in BEST_PEER else []
        for _ in range(8):
            started = time.process_time()
            hg.synthesize(graph, epsilon=1, insecure_seed=seed)
            seconds.append(time.process_time() - started)
        print(f"  median CPU seconds: {np.median(seconds):.3f}", flush=True)
    print(f"score: {np.exp(np.mean(np.log(ratios))):.1f}")
    for shape in SPARSE:
        print_errors(f"lookalike{shape}", hg.lookalike(*shape))


def print_coverage(
    name: str, graph: hg.Graph, groups: np.ndarray | None = None, max_weight: float | None = None
) -> None:
    """Print how often each interval holds, and its median half-width, relative for a count."""
    blocks = np.zeros(graph.size) if groups is None else groups
    weights = None if max_weight is None else np.minimum(graph.weights, max_weight)
    truth = drawn_figures(Ties(graph.size, graph.low, graph.high), blocks, weights)
    seed = hg.InsecureSeed(0)
    jobs = (Job(seed.next_stream(), NO_GUARANTEE) for _ in range(INTERVAL_RUNS))
    runs = [measured_figures(measure(graph, Fraction(1), job, groups, max_weight)) for job in jobs]
    print(name, end=":")
    for figure in runs[0]:
        if max_weight is None or "weight" in figure or "share" in figure:
            low, high = np.transpose([run[figure].interval() for run in runs])
            held = np.mean((low <= truth[figure]) & (truth[figure] <= high))
            unit = max(truth[figure], 1) if figure in RELATIVE else 1
            print(f" {figure} {held:.0%} ({np.median(high - low) / 2 / unit:.3f})", end=",")
    print(flush=True)


def intervals() -> None:
    """The intervals' coverage, on real graphs and on generated ones of many kinds."""
    made = {
        "power law": nx.powerlaw_cluster_graph(4000, 3, 0.8, seed=2),
        "preferential attachment": nx.barabasi_albert_graph(3000, 2, seed=2),
        "random": nx.gnm_random_graph(3000, 12_000, seed=2),
        "small world": nx.watts_strogatz_graph(2000, 16, 0.2, seed=2),
        "geometric": nx.random_geometric_graph(2000, 0.06, seed=2),
        "two sides": nx.bipartite.random_graph(300, 1500, 0.03, seed=2),
        "dense groups": nx.gaussian_random_partition_graph(2000, 30, 4, 0.5, 0.002, seed=2),
        "duplication": nx.duplication_divergence_graph(4000, 0.45, seed=2),
    }
    graphs = real_graphs() | {name: hg.as_graph(one, nodes="public") for name, one in made.items()}
    for shape in [*SPARSE, (400, 8, 0.2), (1200, 12, 0.3), (3000, 24, 0.4), (1500, 60, 0.5)]:
        graphs[f"lookalike{shape}"] = hg.lookalike(*shape, seed=5)
    for name, graph in graphs.items():
        print_coverage(name, graph)


def weights() -> None:
    """The coverage of the weights' intervals, for several distributions, with a bound of 1,000."""
    for size in (300, 2000):
        graph, groups = lookalike_with_communities(size, 10, 0.3, seed=0)
        random, count = np.random.default_rng(0), graph.edge_count
        drawn = {
            "1 to 5": random.integers(1, 6, count),
            "log-normal": np.ceil(random.lognormal(1.5, 1, count)),
            "power law": random.zipf(2.2, count),
            "a tenth at 360, the rest 1": random.choice([1, 360], count, p=[0.9, 0.1]),
        }
        for name, values in drawn.items():
            weighted = replace(graph, weights=1.0 * values)
            print_coverage(f"{count:,} ties, {name}", weighted, None, 1000)
            print_coverage("  with groups", weighted, groups, 1000)


def person() -> None:
    """The errors where each person is protected."""
    for name in REAL_GRAPHS:
        print_errors(name, real_graph(name), 5, protect="person")


def final_size(
    matrix: sparse.csr_array, rate: float, random: np.random.Generator, runs: int = 200
) -> float:
    """The mean share infected from one random person, if each unit of weight infects so often."""
    ties, size = sparse.triu(matrix).tocoo(), matrix.shape[0]
    # Each run has its own copy of the nodes, so that one search serves them all.
    run, tie = np.nonzero(random.random((runs, ties.nnz)) < -np.expm1(-rate * ties.data))
    ends = run * size + ties.row[tie], run * size + ties.col[tie]
    passed = sparse.coo_array((ties.data[tie], ends), (runs * size, runs * size))
    parts = np.bincount(connected_components(passed, directed=False)[1])
    return float(np.sum((parts / size) ** 2) / runs)


def workplace() -> None:
    """Contact time inside departments, and epidemics, against the true graph without any cap."""
    groups = hg.read_groups(GRAPHS / "workplace-labels.txt")
    graph = hg.read_graph(GRAPHS / "workplace-contacts.dat.gz", nodes=groups, columns="2,3")
    half = sparse.csr_array((graph.weights, (graph.low, graph.high)), (graph.size, graph.size))
    random, seed, rates = np.random.default_rng(0), hg.InsecureSeed(0), (0.002, 0.003, 0.005, 0.01)
    department = np.array([groups[node] for node in graph.nodes])
    inside = np.average(department[graph.low] == department[graph.high], weights=graph.weights)
    truth = np.array([inside, *(final_size(half, rate, random, 5000) for rate in rates)])
    print(f"share inside, and final sizes at the rates {rates}: {truth.round(3)}")
    for cap in (200, 500, 2000):
        cut, found = half.minimum(cap), []
        sizes = [final_size(cut, rate, random, 5000) for rate in rates]
        print(f"the true graph, cut to {cap}: {np.round(sizes, 3)}")
        for _ in range(WORKPLACE_RUNS):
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
        for part in (accuracy, intervals, weights, person, workplace, scale):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
