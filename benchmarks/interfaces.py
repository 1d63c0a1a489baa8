"""Every feature through Python and the command line, at three sizes, beside an exact counterpart.

Python times leave out reading, and are set against igraph or SciPy on a graph already built.
Command times are whole runs. Pass the numbers of nodes to try others.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import igraph
import numpy as np
from scipy import sparse
from timing import best_seconds, machine, threads

import hushgraph as hg
from hushgraph.cli.tables import print_table

GROUPS = 30
MOST_NODES_FOR_DENSE = 30_000  # one round and local 4-cycles take time as n³


def write_inputs(folder: Path, size: int) -> None:
    """A preferential-attachment graph with closed triangles, under text labels."""
    generator = np.random.default_rng(size)
    later = np.repeat(np.arange(1, size), 5)
    earlier = (later * generator.random(len(later)) ** 2).astype(int)
    closing = earlier[np.maximum(earlier - 1, 0) * 5]
    ties = zip(np.tile(later, 2).tolist(), np.append(earlier, closing).tolist(), strict=True)
    (folder / "ties.csv").write_text("from,to\n" + "".join(f"u{a},u{b}\n" for a, b in ties))
    staff = "".join(f"u{node},g{node % GROUPS}\n" for node in range(size))
    (folder / "staff.csv").write_text("id,team\n" + staff)
    (folder / "set.txt").write_text("".join(f"u{node}\n" for node in range(50)))


def features(graph: hg.Graph, groups: dict) -> list[tuple]:
    """Each feature's name, call, exact counterpart, and command."""
    theirs = igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))
    ones = np.ones(graph.edge_count)
    matrix = sparse.csr_array((ones, (graph.low, graph.high)), (graph.size,) * 2)

    def group_sums() -> object:
        index = {name: place for place, name in enumerate(set(groups.values()))}
        places = np.arange(graph.size), [index[groups[node]] for node in graph.nodes]
        members = sparse.csr_array((np.ones(graph.size), places))
        return members.T @ matrix @ members

    def rebuild() -> object:
        return igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))

    closed, cores = theirs.transitivity_undirected, theirs.coreness
    counts = [
        *(("triangles", {"model": model}, closed) for model in ("central", "local")),
        ("edges", {"model": "local"}, theirs.degree),
        ("degrees", {}, theirs.degree),
        *(
            (name, {"model": model}, theirs.degree)
            for name in ("stars", "degree-distribution")
            for model in ("central", "local")
        ),
        ("transitivity", {}, closed),
        ("four-cycles", {}, closed),
        ("core-numbers", {}, cores),
        ("densest-subgraph", {}, cores),
    ]
    if graph.size <= MOST_NODES_FOR_DENSE:
        counts.append(("triangles", {"model": "local", "rounds": 1}, closed))
        counts.append(("four-cycles", {"model": "local"}, closed))
    given, by_group = (
        "ties.csv --nodes staff.csv --epsilon 1",
        "ties.csv --groups staff.csv --epsilon 1",
    )
    listed = [
        (
            " ".join([name, *map(str, options.values())]),
            partial(getattr(hg, name.replace("-", "_")), graph, epsilon=1, **options),
            exact,
            f"count {name} {given} "
            + " ".join(f"--{key} {value}" for key, value in options.items()),
        )
        for name, options, exact in counts
    ]
    release, members = hg.release_cuts(graph, epsilon=1), graph.nodes[:50]
    jl = partial(hg.release_cuts, graph, epsilon=1, delta=1e-6, method="jl", rows=128)
    return [
        *listed,
        ("summary", partial(hg.summary, graph, epsilon=1), closed, f"summary {given}"),
        (
            "table",
            partial(hg.group_table, graph, groups, epsilon=1),
            group_sums,
            f"table {by_group}",
        ),
        (
            "report",
            lambda: hg.report(graph, groups, epsilon=1).html(),
            closed,
            f"report {by_group} --out a.html --overwrite",
        ),
        (
            "release",
            partial(hg.release_cuts, graph, epsilon=1),
            rebuild,
            f"release {given} --out a.cuts --overwrite",
        ),
        (
            "query 50 people",
            partial(release.cut, members),
            lambda: matrix[:50].sum(),
            "query a.cuts --set set.txt",
        ),
        (
            "query groups",
            partial(release.table, groups),
            group_sums,
            "query a.cuts --groups staff.csv",
        ),
        (
            "release jl, 128 rows",
            jl,
            rebuild,
            f"release {given} --out b.cuts --overwrite --method jl --delta 1e-6 --rows 128",
        ),
        ("read, inspect", None, None, "inspect ties.csv --nodes staff.csv"),
    ]


def measure(size: int) -> list[dict]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, size)
        read = partial(hg.read_graph, folder / "ties.csv", nodes=folder / "staff.csv")
        (folder / "ties.ncol").write_text((folder / "ties.csv").read_text().replace(",", " "))
        read_theirs = partial(igraph.Graph.Read_Ncol, str(folder / "ties.ncol"), directed=False)
        repeats, rows = 5 if size < 1000 else 2, []
        for feature, ours, exact, command in features(read(), hg.read_groups(folder / "staff.csv")):
            arguments = [sys.executable, "-m", "hushgraph", *command.split()]
            run = partial(
                subprocess.run, arguments, cwd=folder, check=True, stdout=subprocess.DEVNULL
            )
            seconds, theirs = (
                best_seconds(job, repeats) for job in (ours or read, exact or read_theirs)
            )
            times = {
                "python_ms": 1e3 * seconds,
                "exact_ms": 1e3 * theirs,
                "ratio": seconds / theirs,
            }
            rows.append(
                {
                    "nodes": size,
                    "feature": feature,
                    **times,
                    "command_s": best_seconds(run, repeats if size < 1000 else 1),
                }
            )
        return rows


if __name__ == "__main__":
    print(machine())
    with threads(1):
        numpy = best_seconds(partial(subprocess.run, [sys.executable, "-c", "import numpy"]), 9)
        print(f"python -c 'import numpy': {numpy:.3f} s")
        for size in map(int, sys.argv[1:] or (200, 30_000, 300_000)):
            print_table(measure(size))
