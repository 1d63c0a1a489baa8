"""The error, speed and size of cut releases at ε=1. Run: python benchmarks/cuts.py"""

import tempfile
from pathlib import Path

import igraph
import numpy as np
from timing import GRAPHS, best_seconds, machine, real_graph, threads

import hushgraph as hg
from hushgraph.cli.tables import print_table

generator = np.random.default_rng(0)


def true_cut(graph, members):
    inside = np.zeros(graph.size, dtype=bool)
    inside[graph.roster.indices(members)] = True
    return np.count_nonzero(inside[graph.low] != inside[graph.high])


def random_sets(graph, size, count):
    picks = (generator.choice(graph.size, size, replace=False) for _ in range(count))
    return [[graph.nodes[node] for node in pick] for pick in picks]


def errors(graph, families, trials, **options):
    """For each family of sets, the RMSE, the deviation of error/std_error, and the stated RMSE."""
    truths = {name: [true_cut(graph, s) for s in sets] for name, sets in families.items()}
    seen = {name: [] for name in families}
    for _ in range(trials):
        release = hg.release_cuts(graph, epsilon=1, **options)
        for name, sets in families.items():
            answers = zip(release.cuts(sets), truths[name], strict=True)
            seen[name] += [(answer.value - truth, answer.std_error) for answer, truth in answers]
    misses = {name: np.array(pairs).T for name, pairs in seen.items()}
    return {
        name: (np.mean(m**2) ** 0.5, np.std(m / s), np.mean(s**2) ** 0.5)
        for name, (m, s) in misses.items()
    }


def real_groups():
    for name, ties, labels, columns in [
        ("email-eu-core", "email-eu-core.txt", "email-eu-core-departments.txt", None),
        ("workplace", "workplace-contacts.dat.gz", "workplace-labels.txt", (2, 3)),
    ]:
        groups = hg.read_groups(GRAPHS / labels)
        yield name, hg.read_graph(GRAPHS / ties, nodes=groups, columns=columns), groups


def members(groups):
    names = sorted(set(groups.values()))
    return [[label for label in groups if groups[label] == name] for name in names]


def against_randomized_response():
    cases = [
        (name, graph, {"groups": members(groups)}, 300) for name, graph, groups in real_groups()
    ]
    for name, graph, trials in [
        ("look-alike", hg.lookalike(2_500, 30, 0.3), 30),
        ("facebook", real_graph("facebook"), 30),
        ("look-alike", hg.lookalike(20_000, 30, 0.3), 60),
        ("email-enron", real_graph("email-enron"), 60),
    ]:
        sizes = {1: 300, 10: 200, 50: 100, graph.size // 2: 4}
        families = {f"s={size}": random_sets(graph, size, count) for size, count in sizes.items()}
        cases.append((name, graph, families, trials))
    for name, graph, families, trials in cases:
        default, plain = (errors(graph, families, trials, method=m) for m in ("auto", "rr"))
        for sets in families:
            yield {
                "graph": name,
                "nodes": graph.size,
                "sets": sets,
                "auto": default[sets][0],
                "rr": plain[sets][0],
                "rr/auto": plain[sets][0] / default[sets][0],
                "by formula": plain[sets][2] / default[sets][2],
                "error/std_error": default[sets][1],
            }


def tables():
    for name, graph, groups in real_groups():
        truth = hg.group_table(graph, groups, epsilon=1e9).values
        for way, make in {
            "group_table": lambda g, groups: hg.group_table(g, groups, epsilon=1),
            "release.table": lambda g, groups: hg.release_cuts(g, epsilon=1).table(groups),
        }.items():
            made = [make(graph, groups) for _ in range(100)]
            misses = np.array([table.values - truth for table in made])
            asked = made[0].std_errors > 0
            yield {
                "graph": name,
                "way": way,
                "cell RMSE": np.mean(misses**2) ** 0.5,
                "error/std_error": np.std(misses[:, asked] / made[0].std_errors[asked]),
            }


def a_million_nodes():
    ends = generator.integers(10**6, size=(5 * 10**6, 2))
    graph = hg.Graph.from_pairs(10**6, *ends.T)
    listed = ends.tolist()
    builds = [best_seconds(lambda e=e: igraph.Graph(10**6, e), 2) for e in (ends, listed)]
    seconds = best_seconds(lambda: hg.release_cuts(graph, epsilon=1), 3)
    release = hg.release_cuts(graph, epsilon=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        saving = best_seconds(lambda: release.save(path, overwrite=True), 2)
        megabytes = path.stat().st_size / 1e6
    print(f"\n10⁶ nodes: made in {seconds:.2f} s, saved in {saving:.2f} s, {megabytes:.1f} MB")
    print(f"igraph builds it in {min(builds):.2f} s, {min(builds) / seconds:.1f} times as long")
    families = {size: random_sets(graph, size, 60) for size in (10, 100, 1000)}
    for size, (rmse, deviation, _) in errors(graph, families, 8).items():
        print(f"s={size}: RMSE {rmse:,.0f}, error/std_error {deviation:.2f}")
    print(f"s=500,000, first query: {best_seconds(lambda: release.cut(range(500_000)), 1):.1f} s\n")


def small_queries():
    for size in (1_000, 4_000, 16_000, 1_000_000):
        graph = hg.Graph.from_pairs(size, *generator.integers(size, size=(2, 5 * size)))
        release, sets = hg.release_cuts(graph, epsilon=1), random_sets(graph, 10, 1000)
        seconds = best_seconds(lambda release=release, sets=sets: release.cuts(sets))
        yield {"nodes": size, "method": release.method, "µs a query, s=10": 1000 * seconds}


if __name__ == "__main__":
    print(machine())
    with threads(1):
        print_table(list(against_randomized_response()))
        print()
        print_table(list(tables()))
        a_million_nodes()
        print_table(list(small_queries()))
