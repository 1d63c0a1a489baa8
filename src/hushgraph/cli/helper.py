"""`hushgraph helper`: all that one of a study's two helpers runs."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.errors import InputError

app = typer.Typer(
    help="Be one of a study's two helpers.\n\n"
    "The collector and two helpers compute on secret shares, with nearly the accuracy of a trusted "
    "holder. None of them holds a tie, unless two collude. Each helper runs init, and gives its "
    "key.pub to `study create --helper`. Once the study has closed, both run `helper run`.",
    no_args_is_help=True,
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The helper's folder. Keep it secret.")]
HelperKeys = Annotated[
    list[Path] | None,
    typer.Option("--helper", metavar="FILE", help="A helper's key.pub. Give it twice, for two."),
]
MaxContacts = Annotated[
    int | None,
    typer.Option(metavar="D", help="With helpers, the most people that one person may name."),
]
LeastUnit = Annotated[
    Literal["tie", "person"],
    typer.Option(help="With person, refuse a study that protects only each tie."),
]


@app.command()
def init(folder: Folder, as_json: JsonFlag = False) -> None:
    """Make a helper's key, and write DIR/key.pub for the study's operator and its participants."""
    from hushgraph.study.split.helper import KEY_FILE, init_helper

    key = init_helper(folder)
    (print_json if as_json else print_fields)({"file": str(folder / KEY_FILE), "key": str(key)})


@app.command()
def run(
    folder: Folder,
    url: Annotated[str, typer.Option("--url", metavar="URL", help="The collector's address.")],
    max_epsilon: Annotated[
        float, typer.Option(help="The most that all studies in that folder may cost together.")
    ] = 1.0,
    protect: LeastUnit = "tie",
    ca_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A private authority's certificate.")
    ] = None,
    patience: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to retry when the network fails.")
    ] = 120,
    as_json: JsonFlag = False,
) -> None:
    """Compute a closed study's result with the other two, and print it. Safe to run again."""
    from hushgraph.cli.study_result import print_outcome
    from hushgraph.study.split.helper import Helper

    def tell(news: str) -> None:
        print(news, file=sys.stderr)

    print_outcome(Helper(folder, url, max_epsilon, protect, ca_file, patience, tell).run(), as_json)


def read_keys(paths: list[Path] | None) -> list[str] | None:
    """The lines of some key.pub files."""
    from hushgraph.files.opening import reading
    from hushgraph.study.split.keys import PublicKey

    keys = []
    for path in paths or []:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the key.pub that its helper sent you.")
        with reading(path) as data:
            keys.append(str(PublicKey.parse(data.decode("utf-8-sig", "replace"))))
    return keys or None
