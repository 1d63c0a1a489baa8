"""`hushgraph example`."""

from pathlib import Path
from typing import Annotated

import typer

from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.errors import InputError

_DEPARTMENTS = ["Design", "Finance", "Legal", "Operations", "Research", "Sales", "Support"]


def example(
    folder: Annotated[Path, typer.Argument(help="Where to write ties.csv and staff.csv.")],
    size: Annotated[int, typer.Option(min=100, help="The number of people.")] = 1000,
    as_json: JsonFlag = False,
) -> None:
    """Write a made-up company's ties and staff list, to practise on."""
    from hushgraph.evaluation.lookalike import lookalike_with_circles

    graph, circles = lookalike_with_circles(size, mean_degree=45, clustering=0.45, seed=0)
    ties = [f"p{low},p{high}" for low, high in zip(graph.low, graph.high, strict=True)]
    staff = [
        f"p{node},{_DEPARTMENTS[circle % len(_DEPARTMENTS)]}" for node, circle in enumerate(circles)
    ]
    contents = {
        folder / "ties.csv": "\n".join(["source,target", *ties, ""]).encode(),
        folder / "staff.csv": "\n".join(["id,department", *staff, ""]).encode(),
    }
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists, and holds something else. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        path.write_bytes(content)
    (print_json if as_json else print_fields)({path.stem: str(path) for path in contents})
