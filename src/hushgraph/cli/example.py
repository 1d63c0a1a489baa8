"""`hushgraph example`."""

from pathlib import Path
from typing import Annotated

import typer

from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.errors import InputError


def example(
    folder: Annotated[Path, typer.Argument(help="Where to write the three files.")],
    size: Annotated[int, typer.Option(min=100, help="The number of people.")] = 1000,
    as_json: JsonFlag = False,
) -> None:
    """Write a made-up company's ties, staff list and mail log, to practise on."""
    from hushgraph.evaluation.company import company_files

    contents = {folder / name: text.encode() for name, text in company_files(size).items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists, and holds something else. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        path.write_bytes(content)
    (print_json if as_json else print_fields)({path.stem: str(path) for path in contents})
