"""`hushgraph count`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import hushgraph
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
from hushgraph.cli.output import JsonFlag, print_estimate, print_fields, print_json
from hushgraph.cli.summary import CsvFile, ModelOption, check_csv, write_csv
from hushgraph.cli.tables import print_columns
from hushgraph.errors import InputError
from hushgraph.mechanisms.catalog import CATALOG, find_statistic, listed, statistic_name

if TYPE_CHECKING:
    from hushgraph.results.base import Tabular
    from hushgraph.results.estimate import Estimate

# For results with up to a row for each node. A densest subgraph seldom has over a tenth of them.
_BYTES_A_PRINTED_ROW = {"NodeValues": 600, "Subgraph": 64}


@reads_graph()
def count(
    statistic: Annotated[str, typer.Argument(metavar="STATISTIC", help=listed(CATALOG))],
    source: GraphInput,
    epsilon: Epsilon,
    protect: ProtectOption = "tie",
    max_degree: MaxDegree = None,
    model: ModelOption = "central",
    k: Annotated[int | None, typer.Option(help="The ties in a star: 2 (the default) to 8.")] = None,
    rounds: Annotated[
        int | None, typer.Option(help="1 or 2, for a count in the local model.")
    ] = None,
    max_download: MaxDownload = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For cores and the densest subgraph: h-index or levels."),
    ] = None,
    out: CsvFile = None,
    overwrite: OverwriteFlag = False,
    cluster: ClusterAddress = None,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Publish one count, or one value for each person."""
    from hushgraph.cli.delivery import Delivery, label_bytes
    from hushgraph.privacy.guarantee import exact_epsilon

    name = statistic_name(statistic)
    function = getattr(hushgraph, name)
    options = _own_options(
        function,
        k=k,
        rounds=rounds,
        max_download=max_download,
        method=method,
        cluster=cluster,
        protect=None if protect == "tie" else protect,
        max_degree=max_degree,
    )
    exact_epsilon(epsilon)
    check_csv(out, overwrite, source, ledger)
    title = f"{k or 2}-stars" if name == "stars" else listed([name])
    with Delivery(ledger, out, overwrite) as delivery:
        graph = source.load()
        if printed := _BYTES_A_PRINTED_ROW.get(find_statistic(name).result.__name__):
            text = label_bytes(graph.nodes) + 12 * graph.size
            a_row = 64 if out or as_json else printed
            whole_text = 0 if out and not as_json else 3 * text
            delivery.expect(stored=text, memory=a_row * graph.size + whole_text)
        result = function(graph, epsilon=epsilon, model=model, ledger=delivery, **options)
        delivery.hand_over(
            result,
            lambda file: write_csv(file, _columns(title, result)),
            lambda path: show_result(title, result, path, as_json),
        )


def _own_options(function: Callable[..., Any], **options: Any) -> dict[str, Any]:
    given = {option: value for option, value in options.items() if value is not None}
    for option in given:
        if option not in inspect.signature(function).parameters:
            raise InputError(
                f"--{listed([option])} does not apply to {listed([function.__name__])}. "
                "Leave it out."
            )
    return given


def _columns(name: str, result: "Estimate | Tabular") -> dict[str, Any]:
    from hushgraph.results.estimate import Estimate

    if not isinstance(result, Estimate):
        return result.columns()
    low, high = result.interval()
    row: dict[str, Any] = {
        "value": result.value,
        "std_error": result.std_error,
        "low": low,
        "high": high,
    }
    row |= {} if result.cap is None else {"cap": result.cap, "note": result.note}
    return {key: [value] for key, value in {"statistic": name, **row}.items()}


def show_result(name: str, result: "Estimate | Tabular", out: Path | None, as_json: bool) -> None:
    """Print an estimate, or columns. Those that went to the file ``out`` are left out."""
    from hushgraph.results.estimate import Estimate

    if isinstance(result, Estimate):
        print_estimate(name, result, as_json=as_json)
        return
    where = {"file": str(out)} if out else {}
    if as_json:
        print_json({"statistic": name, **where, **result.to_dict()})
        return
    if not out:
        columns = [(key.replace("_", " "), values) for key, values in result.columns().items()]
        print_columns(columns, ["" if key == "node" else None for key, _ in columns])
        print()
    print_fields({**where, **result.facts(), "privacy": result.privacy})
