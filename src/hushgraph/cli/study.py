"""`hushgraph study`: create, serve, status, close, result and demo."""

import re
import sys
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hushgraph.cli.count import show_result
from hushgraph.cli.options import Encoding, Epsilon, LabelColumn, LedgerFile, open_ledger
from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.errors import InputError
from hushgraph.mechanisms.catalog import listed

if TYPE_CHECKING:
    from hushgraph.study.operating import Outcome

app = typer.Typer(
    help="Collect from real devices, which add their own noise.", no_args_is_help=True
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
_ROUNDS = "1 needs only one visit. 2 is more accurate on a large roster, if nobody leaves."
Statistic = Annotated[
    str,
    typer.Option(metavar="NAME", help="What to collect, such as triangles, summary or degrees."),
]

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_CAUSES = {"answers": "when all had answered", "deadline": "at its deadline", "operator": "by hand"}


@app.command()
def create(
    folder: Folder,
    nodes: Annotated[Path, typer.Option(metavar="FILE", help="The roster. Participants see it.")],
    epsilon: Epsilon,
    rounds: Annotated[
        int | None, typer.Option(help=f"{_ROUNDS}  [default: by size and epsilon]")
    ] = None,
    statistic: Statistic = "triangles",
    max_download: Annotated[
        int | None,
        typer.Option(
            metavar="BYTES",
            help="The most that a participant downloads, roster included. 10 MB unless given.",
        ),
    ] = None,
    deadline: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How long each round stays open: 90s, 30m, 12h or 2d."),
    ] = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a study, and write DIR/invitations.csv with a line for each participant."""
    from hushgraph.cli.delivery import tell
    from hushgraph.cli.invitations import invitations_csv
    from hushgraph.files import read_labels
    from hushgraph.mechanisms.releasing import UNTRACKED
    from hushgraph.roster import Roster
    from hushgraph.study.founding import INVITATIONS
    from hushgraph.study.operating import create_study

    roster = Roster.of(read_labels(nodes, column=label_column, encoding=encoding))
    try:
        invited = create_study(
            folder,
            roster,
            epsilon=epsilon,
            statistic=statistic,
            rounds=rounds,
            max_download=max_download,
            round_seconds=None if deadline is None else _seconds(deadline),
            ledger=open_ledger(ledger),
            as_text=invitations_csv,
        )
    except (OSError, MemoryError, KeyboardInterrupt):
        tell("Run the same command again to finish. A study is never charged twice.")
        raise
    if not invited:
        tell(f"Kept the study in {folder} and its invitations. Restart its collector, if one runs.")
    elif ledger is None:
        tell(UNTRACKED.format("--ledger"))
    try:
        _print_status(folder, as_json, invitations=str(folder / INVITATIONS))
        if sys.stdout:
            sys.stdout.flush()
    except (OSError, InputError) as error:
        raise InputError(
            f"The study in {folder} is whole, and ε={epsilon:.15g} was spent on it. "
            f"Only its status can't be shown: {error}"
        ) from None


@app.command()
def serve(
    folder: Folder,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM certificate.")
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    behind_proxy: Annotated[
        bool,
        typer.Option("--behind-proxy", help="A TLS proxy stands in front, so allow plain HTTP."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run the collector until it is stopped. Started again, it goes on where it was."""
    from hushgraph.study.serving import Server

    server = Server(folder, host, port, tls_cert, tls_key, behind_proxy)
    if as_json:
        print_json({"url": server.url})
    else:
        print(f"Collecting at {server.url}. Ctrl-C stops it.")
    sys.stdout.flush()
    with suppress(KeyboardInterrupt):
        server.run()


@app.command()
def status(folder: Folder, as_json: JsonFlag = False) -> None:
    """Show how far the study has come."""
    _print_status(folder, as_json)


@app.command()
def close(
    folder: Folder,
    round: Annotated[int | None, typer.Option(help="Close only if this is the open round.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Close the open round for good, and go on without those who have not answered."""
    from hushgraph.study.store import Store

    with Store.open(folder) as store:
        store.close(round)
    _print_status(folder, as_json)


@app.command()
def result(folder: Folder, as_json: JsonFlag = False) -> None:
    """Print a finished study's estimate. Asking again costs nothing."""
    from hushgraph.study.operating import study_result

    _print_outcome(study_result(folder), as_json)


@app.command()
def demo(
    size: Annotated[int, typer.Option(min=20, max=5000, help="The number of people.")] = 300,
    epsilon: Epsilon = 2.0,
    rounds: Annotated[int, typer.Option(help=_ROUNDS)] = 2,
    statistic: Annotated[
        Literal["triangles", "summary"], typer.Option(help="What to collect.")
    ] = "triangles",
    as_json: JsonFlag = False,
) -> None:
    """Run a whole study over loopback, with a participant for each person of a made-up graph."""
    from hushgraph.evaluation.lookalike import lookalike
    from hushgraph.kernels.triangles import count_triangles
    from hushgraph.study.demo import answer_round, participants_of
    from hushgraph.study.operating import create_study, study_result
    from hushgraph.study.serving import Server

    graph = lookalike(size, mean_degree=min(45, size / 4), clustering=0.45)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        invitations = create_study(
            folder, graph.roster, epsilon=epsilon, statistic=statistic, rounds=rounds
        )
        with Server(folder).in_background() as url:
            people = participants_of(graph, invitations, url, folder, epsilon, statistic)
            for round in range(1, rounds + 1):
                print(f"Round {round}: {size:,} participants report to {url}", file=sys.stderr)
                answer_round(people, f"Round {round}")
        outcome = study_result(folder)
    truth = count_triangles(graph.size, graph.low, graph.high)
    _print_outcome(outcome, as_json, true_triangles=truth)


def _seconds(text: str) -> float:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", text.strip().lower())):
        raise InputError(f"--deadline takes a length of time, such as 30m or 2d, not {text!r}.")
    return float(match[1]) * _SECONDS[match[2]]


def _print_status(folder: Path, as_json: bool, **more: str) -> None:
    from hushgraph.study.operating import study_status

    fields = study_status(folder)
    if as_json:
        print_json(fields | more)
        return
    shown = {
        "study": f"{fields['statistic']} at ε={fields['epsilon']:g}",
        "participants": fields["participants"],
        "download": f"at most {fields['max_download']:,} bytes each",
    }
    if seconds := fields["round_seconds"]:
        shown["each round lasts"] = f"{timedelta(seconds=seconds)} (hours:minutes:seconds)"
    for row in fields["progress"]:
        state = f"open until {row['deadline']}" if row["deadline"] else "open"
        if row["closed_by"]:
            state = f"closed {_CAUSES[row['closed_by']]}"
        name = f"round {row['round']} of {fields['rounds']}"
        shown[name] = f"{row['received']:,} of {row['expected']:,} reports, {state}"
    print_fields(shown | more)


def _print_outcome(outcome: "Outcome", as_json: bool, **more: Any) -> None:
    terms, estimate = outcome.terms, outcome.result
    if as_json:
        counts = {"participants": terms.size, "answered": outcome.answered, "left": outcome.left}
        about = {"rounds": terms.rounds, "graph": outcome.scope, **counts}
        print_json({"statistic": terms.statistic, **estimate.to_dict(), **about, **more})
        return
    if terms.statistic == "summary":
        from hushgraph.cli.summary import print_summary

        print_summary(estimate, as_json=False)
    else:
        show_result(listed([terms.statistic]), estimate, None, as_json=False)
    print(f"\nThis is about {outcome.scope}.")
    for name, value in more.items():
        print(f"{name.replace('_', ' ').capitalize()}, which the collector never saw: {value:,}")
