"""Read 5 million ties with text labels, beside igraph's reader of named edge lists."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pyarrow as pa
from timing import best_seconds, machine

import hushgraph as hg


def write_ties(path: Path, ties: int, people: int) -> None:
    """Write ties between random people, in no order: the worst case for a cache."""
    random = np.random.default_rng(0)
    labels = np.array(
        [f"user_{number:x}" for number in random.choice(1 << 32, people, False)], object
    )
    first, second = labels[random.integers(people, size=(2, ties))]
    path.write_text("".join(first + " " + second + "\n"))


def compare(path: Path) -> None:
    """Time both readers. Only hushgraph also sorts the nodes and merges repeated ties."""
    read = {}

    def ours() -> None:
        read["ours"] = hg.read_graph(path, nodes="public")

    def theirs() -> None:
        read["theirs"] = igraph.Graph.Read_Ncol(str(path), directed=False)

    own, peer = best_seconds(ours, 3), best_seconds(theirs, 1)
    graph, other = read["ours"], read["theirs"].simplify()
    assert (graph.size, graph.edge_count) == (other.vcount(), other.ecount())
    roster = path.with_name("roster.txt")
    roster.write_text("\n".join(map(str, graph.nodes)))
    listed = best_seconds(partial(hg.read_graph, path, nodes=roster), 3)
    print(
        f"{graph.size:,} people: {own:.2f} s, igraph {peer:.1f} s, {peer / own:.1f} times; "
        f"with a roster file {listed:.2f} s, {peer / listed:.1f} times"
    )


if __name__ == "__main__":
    pa.set_cpu_count(1)
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        for people in list(map(int, sys.argv[1:])) or [10_000, 100_000, 1_000_000]:
            write_ties(Path(folder, "ties.txt"), 5_000_000, people)
            compare(Path(folder, "ties.txt"))
