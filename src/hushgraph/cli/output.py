"""How commands print."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hushgraph.errors import printable

if TYPE_CHECKING:
    from hushgraph.results.estimate import Estimate

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def print_json(fields: Mapping[str, Any]) -> None:
    """Print one object."""
    print(json.dumps(fields, allow_nan=False))


def print_fields(fields: Mapping[str, object]) -> None:
    """Print names and values in two aligned columns."""
    width = max(len(printable(name)) for name in fields)
    for name, value in fields.items():
        text = f"{value:,}" if type(value) is int else printable(str(value))
        print(f"{printable(name):<{width}}  {text}")


def print_estimate(name: str, estimate: "Estimate", *, as_json: bool) -> None:
    """Print an estimate with its error and its guarantee."""
    fields = estimate.to_dict()
    if as_json:
        print_json({"statistic": name, **fields})
        return
    shown = {name: estimate.format(estimate.value)}
    if fields["interval"]:
        shown["standard error"] = estimate.format(estimate.std_error)
        shown["95% interval"] = " to ".join(map(estimate.format, fields["interval"]))
    shown["privacy"] = str(estimate.privacy)
    if estimate.note:
        shown["note"] = estimate.note
    print_fields(shown)
