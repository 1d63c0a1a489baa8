"""Error, time and memory with each person protected, at ε=1. Name some tables, or get all."""

import math
import subprocess
import sys
import time
from functools import partial

import igraph
import numpy as np
from timing import REAL_GRAPHS, real_graph, threads

import hushgraph as hg
from hushgraph.cli.tables import print_table
from hushgraph.evaluation.scores import capped_value
from hushgraph.mechanisms.catalog import find_statistic

# The median error of R2T (Dong, Fang, Yi, Tao and Machanavajjhala, 2022), from its formula with
# β=0.1 and bounds of about 2¹⁰ ties and 2²⁰ triangles for one person.
R2T = {
    "edges": dict(zip(REAL_GRAPHS, (0.38, 0.16, 0.21, 0.18), strict=True)),
    "triangles": dict(zip(REAL_GRAPHS, (0.86, 0.61, 0.75, 0.58), strict=True)),
}
OPTIONS = {"epsilon": 1, "protect": "person", "insecure_seed": hg.InsecureSeed(0)}


def errors(graph: hg.Graph, statistic: str, trials: int) -> tuple[np.ndarray, list]:
    """Each run's error as a share of the truth, or for a distribution its KS distance."""
    truth = find_statistic(statistic).exact(graph)
    results = [getattr(hg, statistic)(graph, **OPTIONS) for _ in range(trials)]
    if statistic != "degree_distribution":
        return np.abs([result.value / truth - 1 for result in results]), results

    def shares(counts: np.ndarray) -> np.ndarray:
        return np.cumsum(np.pad(counts, (0, graph.size - len(counts)))) / graph.size

    return np.array([np.abs(shares(r.values) - shares(truth)).max() for r in results]), results


def counts() -> list[dict]:
    rows = []
    for statistic, peer in R2T.items():
        for name in REAL_GRAPHS:
            found, results = errors(graph := real_graph(name), statistic, 500)
            capped = capped_value(graph, statistic)
            covered = [r.interval()[0] <= capped(r) <= r.interval()[1] for r in results]
            row = dict(
                zip(("median", "95%", "99%"), np.percentile(found, [50, 95, 99]), strict=True)
            )
            rows.append(
                {"statistic": statistic, "graph": name, **row, "R2T": peer[name]}
                | {"coverage": float(np.mean(covered))}
            )
    gain = math.exp(np.mean([math.log(row["R2T"] / row["median"]) for row in rows]))
    print(f"geometric mean: {gain:.1f} times below R2T")
    return rows


def others() -> list[dict]:
    rows = []
    for name in REAL_GRAPHS:
        graph = real_graph(name)
        distances = errors(graph, "degree_distribution", 300)[0]
        rows.append(
            {"graph": name}
            | {
                count: np.median(errors(graph, count, 200)[0])
                for count in ("stars", "transitivity")
            }
            | {"degree_distribution": np.median(distances), "95%": np.percentile(distances, 95)}
            | {"runs over 0.1": np.mean(distances > 0.1)}
        )
    return rows


def table_error(graph: hg.Graph, count: int, trials: int) -> float | None:
    """The median of the cells' summed errors, over all ties. None if the table is refused."""
    groups = {node: node % count for node in graph.nodes}
    truth = hg.group_table(graph, groups, epsilon=1e9, insecure_seed=hg.InsecureSeed(0)).values
    try:
        tables = [hg.group_table(graph, groups, **OPTIONS).values for _ in range(trials)]
    except hg.InputError:
        return None
    return np.median([np.triu(np.abs(table - truth)).sum() for table in tables]) / graph.edge_count


def sizes() -> list[dict]:
    rows = []
    for size in (200, 1000, 5000, 20_000, 100_000):
        graph, trials = hg.lookalike(size, 10, 0.2), 100 if size < 50_000 else 30
        names = ("edges", "triangles", "transitivity", "degree_distribution")
        rows.append(
            {"people": size}
            | {name: np.median(errors(graph, name, trials)[0]) for name in names}
            | {f"{count} groups": table_error(graph, count, 30) for count in (2, 4, 8)}
        )
    return rows


def cpu_seconds(job, repeats: int) -> list[float]:
    job()
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return times


def speed() -> list[dict]:
    graph = real_graph("email-enron")
    peer = igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))
    baseline, rows = np.median(cpu_seconds(peer.transitivity_undirected, 20)), []
    for function in (hg.edges, hg.triangles):
        times = cpu_seconds(lambda function=function: function(graph, **OPTIONS), 100)
        ratios = {"median / igraph": np.median(times), "slowest / igraph": max(times)}
        rows.append(
            {"statistic": function.__name__, "seconds": f"{np.median(times):.3f}"}
            | {name: f"{seconds / baseline:.1f}" for name, seconds in ratios.items()}
        )
    return rows


def low_bounds() -> list[dict]:
    """The seconds for triangles under a `max_degree` that many people exceed."""
    rows = []
    for name in REAL_GRAPHS:
        count = partial(hg.triangles, real_graph(name), **OPTIONS)
        times = {
            bound: cpu_seconds(partial(count, max_degree=bound), 1)[0] for bound in (5, 20, 50)
        }
        rows.append({"graph": name} | {f"at {bound}": f"{times[bound]:.1f}" for bound in times})
    return rows


def scale() -> list[dict]:
    """A new process for each count. Its peak includes making the graph."""
    rows = []
    for size in (10**5, 10**6):
        for name in ("edges", "triangles", "stars", "transitivity", "degree_distribution"):
            code = f"""
import time, hushgraph as hg
seed = hg.InsecureSeed(0)
count = lambda graph: hg.{name}(graph, epsilon=1, protect="person", insecure_seed=seed)
count(hg.lookalike(1000, 20, 0.2))
graph, started = hg.lookalike({size}, 20, 0.2), time.process_time()
count(graph)
print(f"{{time.process_time() - started:.2f}}")
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10)
"""
            seconds, peak = subprocess.check_output([sys.executable, "-c", code], text=True).split()
            rows.append({"people": size, "statistic": name, "seconds": seconds, "peak MiB": peak})
    return rows


if __name__ == "__main__":
    with threads(1):
        for table in (counts, others, sizes, speed, low_bounds, scale):
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                print(f"\n{table.__name__}")
                rows = table()
                shares = [key for row in rows for key in row if isinstance(row[key], float)]
                print_table(rows, dict.fromkeys(shares, ".1%"))
