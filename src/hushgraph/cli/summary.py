"""`hushgraph summary`, and the options that it shares with `count`."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal

import typer

from hushgraph.cli.answers import OverwriteFlag
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import (
    ClusterAddress,
    Epsilon,
    LedgerFile,
    MaxDegree,
    MaxDownload,
    ProtectOption,
)
from hushgraph.cli.output import JsonFlag, print_json
from hushgraph.cli.tables import print_table, to_csv
from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.results.summary import Summary

_ROWS_AT_ONCE = 10_000
_CAPPED = (
    "People over a cap count only up to it, so the whole counts may be higher. The errors and the "
    "intervals are those of the capped counts."
)

ModelOption = Annotated[
    Literal["central", "local"],
    typer.Option(help="central: you hold the graph. local: each person adds their own noise."),
]
CsvFile = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the result as CSV.")]


@reads_graph()
def summary(
    source: GraphInput,
    epsilon: Epsilon,
    protect: ProtectOption = "tie",
    max_degree: MaxDegree = None,
    model: ModelOption = "central",
    max_download: MaxDownload = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the whole degree distribution.")
    ] = None,
    overwrite: OverwriteFlag = False,
    cluster: ClusterAddress = None,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish five statistics for one ε.

    They are edges, the degree distribution, 2-stars, triangles and transitivity.
    """
    from hushgraph.cli.delivery import Delivery
    from hushgraph.mechanisms.summary.statistics import summary as summarize
    from hushgraph.privacy.guarantee import exact_epsilon

    exact_epsilon(epsilon)
    check_csv(out, overwrite, source, ledger)
    with Delivery(ledger, out, overwrite) as delivery:
        result = summarize(
            source.load(),
            epsilon=epsilon,
            protect=protect,
            max_degree=max_degree,
            model=model,
            max_download=max_download,
            cluster=cluster,
            ledger=delivery,
        )
        delivery.hand_over(
            result,
            lambda file: write_csv(file, result.degree_distribution.columns()),
            lambda _: print_summary(result, as_json=as_json),
        )


def print_summary(result: "Summary", *, as_json: bool) -> None:
    """Print the four estimates, and the degrees in doubling ranges."""

    if as_json:
        print_json({"statistic": "summary", **result.to_dict()})
        return
    rows = []
    for name, estimate in result.estimates().items():
        value, error, low, high = map(
            estimate.format, (estimate.value, estimate.std_error, *estimate.interval())
        )
        shown = {"value": value, "standard error": error, "95% interval": f"{low} to {high}"}
        if estimate.cap is not None:
            what = {"triangles": "triangles", "transitivity": None}.get(name, "ties")
            shown["cap"] = f"{estimate.cap:,} {what}" if what else "both"
        rows.append({"statistic": "2-stars" if name == "stars" else name, **shown})
    print_table(rows)
    print()
    counts, at_least = result.degree_distribution.values, result.degree_distribution.at_least
    doubling = result.degree_distribution.doubling_ranges()
    ranges = [(start, min(stop, len(counts))) for start, stop in doubling]
    print_table(
        [
            {
                "degree": f"{a:,} to {b - 1:,}" if b - a > 1 else f"{a:,}",
                "nodes": counts[a:b].sum(),
                "standard error": math.hypot(at_least(a).std_error, at_least(b).std_error),
            }
            for a, b in ranges
        ]
    )
    print()
    notes = [result.triangles.note, result.stars.note] if result.edges.cap is None else [_CAPPED]
    for note in filter(None, (*notes, result.degree_distribution.note)):
        print(note)
    print(f"Privacy: {result.privacy}")


def check_csv(out: Path | None, overwrite: bool, source: GraphInput, ledger: Path | None) -> None:
    """Refuse, before anything is spent, a file that could not be written afterwards."""
    from hushgraph.system.writing import check_destination

    if out:
        check_destination(out, overwrite, inputs=[source.graph, source.nodes, ledger])
        if out.suffix.lower() != ".csv":
            raise InputError(f"--out writes CSV, which {out} does not name. End it in .csv.")


def write_csv(file: IO[bytes], columns: Mapping[str, Sequence[Any]]) -> None:
    """Write columns a part at a time, since their rows take many times their memory."""
    cells = zip(*columns.values(), strict=True)
    is_first = True
    while rows := [dict(zip(columns, row, strict=True)) for row in islice(cells, _ROWS_AT_ONCE)]:
        text = to_csv(rows)
        file.write((text if is_first else text.partition("\n")[2]).encode())
        is_first = False
