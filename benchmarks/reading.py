"""Read 5 million ties beside igraph, a million messages beside pandas, and one very wide row."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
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
    roster.write_text("\n".join(map(str, graph.nodes[::2])))
    halved = best_seconds(partial(hg.read_graph, path, nodes=roster, drop_unknown=True), 3)
    print(
        f"{graph.size:,} people: {own:.2f} s, igraph {peer:.1f} s, {peer / own:.1f} times; "
        f"with a roster file {listed:.2f} s, {peer / listed:.1f} times; "
        f"with half of them dropped as unknown {halved:.2f} s"
    )


def compare_log(path: Path, form: str, separator: str) -> None:
    """Time a log of 1 to 5 recipients a message. pandas only lists the pairs."""
    random, count = np.random.default_rng(0), 1_000_000
    staff = [f"user{number}@example.org" for number in range(5000)]
    shown = np.array([form.format(number, address) for number, address in enumerate(staff)], object)
    lengths = random.integers(1, 6, count)
    lists = np.split(shown[random.integers(5000, size=lengths.sum())], np.cumsum(lengths)[:-1])
    sent = np.datetime64("2026-01-01") + random.integers(365 * 86400, size=count).astype("m8[s]")
    senders = shown[random.integers(5000, size=count)]
    log = {"Sent": sent, "From": senders, "To": list(map(separator.join, lists)), "Subject": "Plan"}
    pd.DataFrame(log).to_csv(path, index=False)
    read = {}

    def theirs() -> None:
        frame = pd.read_csv(path)
        read["theirs"] = frame.assign(To=frame.To.str.findall(r"[\w.]+@[\w.]+")).explode("To")

    def ours(**window: str) -> None:
        read["ours"] = hg.read_graph(path, nodes=staff, **window)

    window = {"time_column": "Sent", "since": "2026-04-01", "until": "2026-07-01"}
    quarter = best_seconds(partial(ours, **window), 3)
    own, peer = best_seconds(ours, 3), best_seconds(theirs, 2)
    first = read["theirs"].From.str.extract(r"([\w.]+@[\w.]+)")[0]
    pairs = {frozenset(pair) for pair in zip(first, read["theirs"].To, strict=True)}
    assert read["ours"].edge_count == sum(len(pair) == 2 for pair in pairs)
    print(
        f"{shown[1] + separator!r}: {own:.2f} s, pandas {peer:.2f} s, {peer / own:.1f} times; "
        f"with a window {quarter:.2f} s"
    )


def time_a_wide_row(path: Path) -> None:
    """Time a file of short rows, with and without one of 20,000 commas."""
    rows = "".join(f"p{number},p{number + 1}\n" for number in range(20_000))
    for extra in ("", "p1,p5" + "," * 20_000 + "\n"):
        path.write_text("from,to\n" + extra + rows)
        seconds = best_seconds(partial(hg.read_graph, path, nodes="public"), 3)
        print(f"{path.stat().st_size / 1000:.0f} kB: {seconds:.3f} s")


if __name__ == "__main__":
    pa.set_cpu_count(1)
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        for people in list(map(int, sys.argv[1:])) or [10_000, 100_000, 1_000_000]:
            write_ties(Path(folder, "ties.txt"), 5_000_000, people)
            compare(Path(folder, "ties.txt"))
        for form, separator in [("{1}", ";"), ("P{0} <{1}>", ", "), ('"P{0}, Q" <{1}>', "; ")]:
            compare_log(Path(folder, "mail.csv"), form, separator)
        time_a_wide_row(Path(folder, "wide.csv"))
