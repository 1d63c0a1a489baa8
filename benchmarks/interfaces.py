"""Every feature through Python and the command line, beside an exact counterpart, as Markdown.

Python times leave out reading, and are set against igraph, SciPy or pandas. Command times are whole
runs. All are CPU times, the least of a few. Pass the numbers of nodes to try, and a word to run
only the features whose names have it.
"""

import compileall
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import igraph
import numpy as np
import pandas as pd
import pyarrow as pa
from numba.core import event
from scipy import sparse
from timing import machine, threads

import hushgraph as hg

TEAMS, SITES = 30, 4
MOST_NODES_FOR_DENSE = 30_000  # one round and local 4-cycles take time as n³
FEWEST_PEOPLE = 1000  # below this, a person's table or synthetic graph is refused
WINDOW = {"time_column": "Sent", "since": "2026-04-01", "until": "2026-10-01", "max_recipients": 20}


class Feature(NamedTuple):
    name: str
    ours: Callable[[], object]
    exact: Callable[[], object]
    command: str


def write_inputs(folder: Path, size: int) -> None:
    """A preferential-attachment graph with closed triangles, under text labels, and its mail."""
    generator = np.random.default_rng(size)
    later = np.repeat(np.arange(1, size), 5)
    earlier = (later * generator.random(len(later)) ** 2).astype(int)
    closing = earlier[np.maximum(earlier - 1, 0) * 5]
    ties = zip(np.tile(later, 2).tolist(), np.append(earlier, closing).tolist(), strict=True)
    lines = "".join(f"u{a},u{b}\n" for a, b in ties)
    (folder / "ties.csv").write_text("from,to\n" + lines)
    (folder / "ties.ncol").write_text(lines.replace(",", " "))
    for name, count in ("staff", TEAMS), ("sites", SITES):
        members = "".join(f"u{node},g{node % count}\n" for node in range(size))
        (folder / f"{name}.csv").write_text("id,team\n" + members)
    (folder / "set.txt").write_text("".join(f"u{node}\n" for node in range(50)))
    (folder / "addresses.txt").write_text("".join(f"u{node}@example.org\n" for node in range(size)))
    seconds = generator.integers(365 * 86400, size=len(later)).astype("m8[s]")
    sent = (np.datetime64("2026-01-01") + seconds).astype(str)
    messages = zip(*(column.tolist() for column in (sent, later, earlier, closing)), strict=True)
    line = "{0},u{1}@example.org,U{2} <u{2}@example.org>; U{3} <u{3}@example.org>,Plan\n"
    log = "".join(line.format(*message) for message in messages)
    (folder / "mail.csv").write_text("Sent,From,To,Subject\n" + log)


def flags(options: dict) -> str:
    return " ".join(f"--{key.replace('_', '-')} {value}" for key, value in options.items())


def features(folder: Path) -> Iterator[Feature]:
    """Those that suit the size of the inputs in the folder."""
    read = partial(hg.read_graph, folder / "ties.csv")
    graph, hidden = read(nodes=folder / "staff.csv"), read(nodes="private")
    teams, sites = (hg.read_groups(folder / name) for name in ("staff.csv", "sites.csv"))
    matrix = sparse.csr_array(
        (np.ones(graph.edge_count), (graph.low, graph.high)), (graph.size,) * 2
    )

    def rebuild() -> igraph.Graph:
        return igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))

    def group_sums() -> object:
        index = {name: place for place, name in enumerate(set(teams.values()))}
        places = np.arange(graph.size), [index[teams[node]] for node in graph.nodes]
        members = sparse.csr_array((np.ones(graph.size), places))
        return members.T @ matrix @ members

    def rewire() -> None:
        theirs.copy().rewire(graph.edge_count)

    def read_log() -> object:
        log = pd.read_csv(folder / "mail.csv")
        return log.assign(To=log.To.str.findall(r"[\w.]+@[\w.]+")).explode("To")

    def count(name: str, exact: Callable, label: str = "", **options: object) -> Feature:
        is_private = label.endswith("private")
        function = getattr(hg, name.replace("-", "_"))
        command = f"{'count ' * (name != 'summary')}{name} ties.csv --epsilon 1 {flags(options)}"
        return Feature(
            label or " ".join([name, *map(str, options.values())]),
            partial(function, hidden if is_private else graph, epsilon=1, **options),
            exact,
            f"{command} --nodes {'private' if is_private else 'staff.csv'}",
        )

    theirs, person = rebuild(), {"protect": "person"}
    closed, degrees, cores = theirs.transitivity_undirected, theirs.degree, theirs.coreness
    given, by_team, by_site = (
        f"ties.csv --epsilon 1 {source}"
        for source in ("--nodes staff.csv", "--groups staff.csv", "--groups sites.csv")
    )
    for model in "central", "local":
        yield count("triangles", closed, model=model)
    yield count("edges", degrees, model="local")
    yield count("degrees", degrees)
    for name in "stars", "degree-distribution":
        for model in "central", "local":
            yield count(name, degrees, model=model)
    yield count("transitivity", closed)
    yield count("four-cycles", closed)
    yield count("core-numbers", cores)
    yield count("densest-subgraph", cores)
    if graph.size <= MOST_NODES_FOR_DENSE:
        yield count("triangles", closed, "triangles local, one round", model="local", rounds=1)
        yield count("four-cycles", closed, model="local")
    yield count("summary", closed)
    table = partial(hg.group_table, graph, epsilon=1)
    yield Feature("table", partial(table, teams), group_sums, f"table {by_team}")
    yield Feature(
        "report",
        lambda: hg.report(graph, teams, epsilon=1).html(),
        closed,
        f"report {by_team} --out a.html --overwrite",
    )
    for name in "edges", "stars", "degree-distribution":
        yield count(name, degrees, **person)
    for name in "triangles", "transitivity", "summary":
        yield count(name, closed, **person)
    if graph.size >= FEWEST_PEOPLE:
        command = f"table {by_site} {flags(person)}"
        yield Feature("table person", partial(table, sites, **person), group_sums, command)
    yield count("triangles", closed, "triangles, nodes private")
    yield count("triangles", closed, "triangles person, nodes private", **person)

    synthesize = partial(hg.synthesize, graph, epsilon=1)
    command = f"synthesize {given} --out made.csv --overwrite"
    yield Feature("synthesize", synthesize, rewire, command)
    if FEWEST_PEOPLE <= graph.size <= MOST_NODES_FOR_DENSE:
        command = f"{command} {flags(person)}"
        yield Feature("synthesize person", partial(synthesize, **person), rewire, command)

    release = partial(hg.release_cuts, graph, epsilon=1)
    yield Feature("release", release, rebuild, f"release {given} --out b.cuts --overwrite")
    (made := release()).save(folder / "a.cuts")
    cut, command = partial(made.cut, graph.nodes[:50]), "query a.cuts --set set.txt"
    yield Feature("query 50 people", cut, lambda: matrix[:50].sum(), command)
    command = "query a.cuts --groups staff.csv"
    yield Feature("query groups", partial(made.table, teams), group_sums, command)
    jl = {"method": "jl", "delta": 1e-6, "rows": 128}
    command = f"release {given} --out b.cuts --overwrite {flags(jl)}"
    yield Feature("release jl, 128 rows", partial(release, **jl), rebuild, command)

    read_ties = partial(igraph.Graph.Read_Ncol, str(folder / "ties.ncol"), directed=False)
    for name, nodes in ("read, inspect", "staff.csv"), ("read, nodes private", "private"):
        ours = partial(read, nodes=nodes if nodes == "private" else folder / nodes)
        yield Feature(name, ours, read_ties, f"inspect ties.csv --nodes {nodes}")
    yield Feature(
        "read a mail log",
        partial(hg.read_graph, folder / "mail.csv", nodes=folder / "addresses.txt", **WINDOW),
        read_log,
        f"inspect mail.csv --nodes addresses.txt {flags(WINDOW)}",
    )


def cpu_clock() -> float:
    """The CPU time of this process, and of its children that have ended."""
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(own[:2]) + sum(children[:2])


def least_seconds(job: Callable[[], object], patience: float) -> float:
    """The least CPU time of up to 20 runs, for about ``patience`` seconds.

    A run that had to compile a kernel is not counted.
    """
    times = []
    while len(times) < 20 and sum(times) < patience:
        with event.install_recorder("numba:compile") as compiled:
            started = cpu_clock()
            job()
            if not compiled.buffer:
                times.append(cpu_clock() - started)
    return min(times)


def python(*arguments: str, folder: Path | None = None) -> None:
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(arguments)}\n{done.stderr}")


def figure(value: float, digits: int) -> str:
    return f"{value:,.0f}" if value >= 10**digits - 1 else f"{value:.{digits}g}"


def measure(size: int, words: list[str]) -> Iterator[tuple[str, str]]:
    """Each feature's name, and its two cells."""
    exact_seconds = cache(partial(least_seconds, patience=0.5))
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name), size)
        for feature, ours, exact, command in features(folder):
            if words and not any(word in feature for word in words):
                continue
            seconds = least_seconds(ours, 2 if size < 1000 else 0.4)  # the first may load modules
            ratio = f" ({figure(seconds / exact_seconds(exact), 2)}×)" if size >= 1000 else ""
            run = partial(python, "-m", "hushgraph", *command.split(), folder=folder)
            cells = f"{figure(1e3 * seconds, 3)}{ratio} | {least_seconds(run, 0.5):.2f}"
            print(f"{size:,} nodes, {feature}: {cells}", file=sys.stderr)
            yield feature, cells


def main(sizes: list[int], words: list[str]) -> None:
    pa.set_cpu_count(1)
    compileall.compile_dir(Path(hg.__file__).parent, quiet=2)  # as an installer does
    numpy = least_seconds(partial(python, "-c", "import numpy"), 1)
    columns = [dict(measure(size, words)) for size in sizes]
    print(f"{machine()}\npython -c 'import numpy': {numpy:.3f} s\n")
    print("| feature |", *(f"{size:,}: Python | command |" for size in sizes))
    print("|---|" + "--:|--:|" * len(sizes))
    for feature in {name: 0 for column in sorted(columns, key=len)[::-1] for name in column}:
        print(
            f"| {feature} |",
            *(f"{cells[feature]} |" if feature in cells else "| |" for cells in columns),
        )


if __name__ == "__main__":
    numbers = [int(text) for text in sys.argv[1:] if text.isdecimal()]
    with threads(1):
        main(
            numbers or [200, 20_000, 200_000],
            [text for text in sys.argv[1:] if not text.isdecimal()],
        )
