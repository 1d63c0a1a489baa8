"""The report's error and what it marks as noise, and the time of a table of 2,000 groups.

python benchmarks/report.py [error] [sizes] [changes] [table]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import hushgraph as hg

GRAPHS = Path(__file__).parents[2] / "shared/graphs"
SEED = hg.InsecureSeed(0)


def institute(directed: bool = False) -> tuple[hg.Graph, dict[str, str]]:
    groups = hg.read_groups(GRAPHS / "email-eu-core-departments.txt")
    return hg.read_graph(GRAPHS / "email-eu-core.txt", nodes=groups, directed=directed), groups


def error() -> None:
    """A cell's error in the report's map, beside that of `table`, on email-eu-core at ε=1."""
    graph, groups = institute()
    made = [hg.report(graph, groups, epsilon=1, insecure_seed=SEED) for _ in range(50)]
    last = made[0].table.groups[-1]
    rows = {node: last if group in made[0].merged else group for node, group in groups.items()}
    exact = hg.group_table(graph, rows, epsilon=1e9, insecure_seed=SEED)
    order = [exact.groups.index(group) for group in made[0].table.groups]
    truth = exact.values[np.ix_(order, order)]
    tables = [hg.group_table(graph, rows, epsilon=1, insecure_seed=SEED) for _ in made]
    print(f"{len(made[0].merged)} of {len(set(groups.values()))} groups are merged")
    for name, errors in {
        "table": [table.values - exact.values for table in tables],
        "report, unbiased": [report.table.values - truth for report in made],
        "report, fitted": [report.table.fitted - truth for report in made],
    }.items():
        print(f"{name}: RMSE {np.sqrt(np.mean(np.square(errors))):.2f}")


def company(size: int, seed: int) -> tuple[hg.Graph, dict[int, int]]:
    """Eight departments in sizes of 1 to 8. About 12 contacts each, half of them drawn inside."""
    random = np.random.default_rng(seed)
    department = np.searchsorted(np.cumsum(np.arange(1, 9)) / 36, np.arange(size) / size, "right")
    starts = np.searchsorted(department, np.arange(9))
    first = random.integers(size, size=6 * size)
    inside = random.integers(starts[department[first]], starts[department[first] + 1])
    second = np.where(random.random(6 * size) < 0.5, inside, random.integers(size, size=6 * size))
    groups = dict(enumerate(department.tolist()))
    return hg.as_graph(np.column_stack([first, second]), nodes=groups), groups


def sizes() -> None:
    """The rows of a report at ε=1, and the share of their figures that are mostly noise."""
    print("| people | unit | rows | groups' figures | cells | 2-stars |")
    for protect, people in (("tie", (30, 80, 300, 1000)), ("person", (1000, 5000, 20_000))):
        for size in people:
            noisy: dict[str, list[bool]] = {}
            for seed in range(20):
                options = {"epsilon": 1, "protect": protect, "insecure_seed": SEED}
                made = hg.report(*company(size, seed), **options)
                for (name, *groups), figure in made.figures.items():
                    kind = "group" if len(groups) == 1 else name
                    noisy.setdefault(kind, []).append(figure.mostly_noise)
            shares = [f"{np.mean(noisy[x]):.0%}" for x in ("group", "cell", "stars")]
            print("", f"{size:,}", protect, len(made.table.groups), *shares, "", sep=" | ")


def changes() -> None:
    """How often a comparison of email-eu-core with itself marks a change."""
    for directed, options in [
        (False, {"epsilon": 1}),
        (False, {"epsilon": 8}),
        (True, {"epsilon": 1, "max_weight": 3}),
        (False, {"epsilon": 8, "protect": "person"}),
    ]:
        (graph, groups), marked, covered = institute(directed), [], []
        earlier = hg.report(graph, groups, insecure_seed=SEED, **options)
        for _ in range(200):
            earlier = hg.report(graph, groups, previous=earlier, insecure_seed=SEED, **options)
            marked.append(any(change.clear for change in earlier.changes.values()))
            covered += [x.interval[0] <= 0 <= x.interval[1] for x in earlier.changes.values()]
        print(
            f"{directed=} {options}: {np.mean(marked):.1%} marked, {np.mean(covered):.1%} covered"
        )


def table() -> None:
    """`hushgraph table` on 40,000 people in 2,000 groups."""
    ties = np.random.default_rng(0).integers(40_000, size=(400_000, 2))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.csv").write_text("from,to\n" + "".join(f"p{a},p{b}\n" for a, b in ties))
        staff = "".join(f"p{node},Team {node % 2000}\n" for node in range(40_000))
        Path(folder, "g.csv").write_text(f"id,team\n{staff}")
        command = [sys.executable, "-m", "hushgraph", "table", "t.csv", "--groups", "g.csv"]
        for options in ("", "--csv", "--json", "--directed", "--max-weight 5 --csv"):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
            process = subprocess.Popen([*command, "--epsilon", "1", *options.split()], **quiet)
            _, status, used = os.wait4(process.pid, 0)
            assert status == 0
            seconds = used.ru_utime + used.ru_stime
            print(f"table {options}: {seconds:.1f} s, {used.ru_maxrss >> 10} MiB")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["error", "sizes", "changes", "table"]:
        globals()[name]()
