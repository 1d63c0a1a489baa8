"""`hushgraph study`: all that a study's operator runs."""

import re
import sys
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

import typer

from hushgraph.cli.answers import GroupColumn, OverwriteFlag
from hushgraph.cli.helper import HelperKeys, MaxContacts, read_keys
from hushgraph.cli.options import (
    Encoding,
    Epsilon,
    LabelColumn,
    LedgerFile,
    ProtectOption,
    open_ledger,
)
from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.errors import InputError

app = typer.Typer(
    help="Collect from real devices, which add their own noise.", no_args_is_help=True
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
_ROUNDS = "1 needs only one visit. 2 is more accurate on a large roster, if nobody leaves."
Statistic = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="What to collect, such as triangles, summary or table.  "
        "[default: triangles, or summary with --groups]",
    ),
]
NameColumns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN", help="The roster's column of names to show. Repeat to join several."
    ),
]

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_MOST_LISTED = 10
_CAUSES = {"answers": "when all had answered", "deadline": "at its deadline", "operator": "by hand"}


@app.command()
def create(
    folder: Folder,
    epsilon: Epsilon,
    nodes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The roster. Participants see it.")
    ] = None,
    groups: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Each person's label and group, for a table of who names whom. It can be the "
            "roster. Participants see it.",
        ),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The collector's public address, for links."),
    ] = None,
    title: Annotated[str, typer.Option(help="The heading of the page and the report.")] = "",
    question: Annotated[str, typer.Option(help="Whom people are to pick.")] = "",
    consent: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plain text that people must agree to.")
    ] = None,
    name_column: NameColumns = None,
    rounds: Annotated[
        int | None, typer.Option(help=f"{_ROUNDS}  [default: by size and epsilon]")
    ] = None,
    statistic: Statistic = None,
    helper: HelperKeys = None,
    max_contacts: MaxContacts = None,
    protect: ProtectOption = "tie",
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
    group_column: GroupColumn = None,
    encoding: Encoding = None,
    ledger: LedgerFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a study, and write DIR/invitations.csv with a line for each participant."""
    from hushgraph.cli.delivery import tell
    from hushgraph.cli.invitations import invitations_csv
    from hushgraph.files.labels import read_groups, read_labels, read_names
    from hushgraph.mechanisms.releasing import UNTRACKED
    from hushgraph.roster import Roster
    from hushgraph.study.form import Form
    from hushgraph.study.founding import INVITATIONS
    from hushgraph.study.operating import create_study
    from hushgraph.study.split.pins import Pins

    pins = Pins.checked(read_keys(helper), max_contacts, protect)
    if (listing := nodes or groups) is None:
        raise InputError("A study needs a roster. Give --nodes FILE, or --groups FILE.")
    assigned = {}
    if groups:
        assigned = read_groups(
            groups, column=group_column, label_column=label_column, encoding=encoding
        )
    labels = read_labels(nodes, column=label_column, encoding=encoding) if nodes else assigned
    names = read_names(listing, name_column, label_column, encoding) if name_column else None
    # A column that is named shows which row is the header, where nothing else does.
    roster = Roster.of(names or labels)
    form = Form.checked(
        roster,
        url=url,
        names=names,
        groups=assigned,
        title=title,
        question=question,
        consent=_read_text(consent, encoding) if consent else "",
    )
    try:
        invited = create_study(
            folder,
            roster,
            epsilon=epsilon,
            statistic=statistic or ("summary" if groups else "triangles"),
            form=form,
            rounds=rounds,
            max_download=max_download,
            round_seconds=None if deadline is None else _seconds(deadline),
            pins=pins,
            ledger=open_ledger(ledger),
            as_text=lambda invited: invitations_csv(invited, form.url),
        )
    except (OSError, MemoryError, KeyboardInterrupt):
        tell("Run the same command again to finish. A study is never charged twice.")
        raise
    if not invited:
        tell(f"Kept the study in {folder} and its invitations. Restart its collector, if one runs.")
    elif ledger is None:
        tell(UNTRACKED.format("--ledger"))
    try:
        _print_status(folder, as_json, invitations=folder / INVITATIONS)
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
def status(
    folder: Folder,
    missing: Annotated[
        bool, typer.Option("--missing", help="Print all who have not answered, as CSV.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show how far the study has come, and who has not answered."""
    from hushgraph.cli.tables import print_csv
    from hushgraph.study.operating import reminders

    if missing and not as_json:
        print_csv(reminders(folder))
    else:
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
def extend(
    folder: Folder,
    by: Annotated[str, typer.Option(metavar="TIME", help="How much longer: 30m, 12h or 2d.")],
    round: Annotated[
        int | None, typer.Option(help="Extend only if this is the open round.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Put off the deadline of the open round."""
    from hushgraph.study.operating import extend_study

    extend_study(folder, _seconds(by, "--by"), round)
    _print_status(folder, as_json)


@app.command()
def reissue(
    folder: Folder,
    node: Annotated[str, typer.Option(metavar="LABEL", help="The person's label on the roster.")],
    as_json: JsonFlag = False,
) -> None:
    """Replace a lost invitation. The old one stops working, and no answer can be changed."""
    from hushgraph.study.operating import reissue as replace

    fields = replace(folder, node)
    if as_json:
        print_json(fields)
        return
    note = "This person has answered already, and that answer stands."
    print_fields(fields | ({"note": note} if fields.pop("received") else {}))


@app.command()
def page(
    folder: Folder,
    at: Annotated[str, typer.Option(metavar="URL", help="The address that the file will have.")],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write it.")],
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the participants' page for someone else to host, and point the links there."""
    from hushgraph.study.operating import host_page

    _check_out(out, overwrite)
    written = host_page(folder, at, out, overwrite)
    (print_json if as_json else print_fields)(
        {"file": str(out), "sha256": written.sha256, "url": at}
    )


@app.command()
def check_page(
    file: Annotated[Path, typer.Argument(metavar="FILE.html", help="What `study page` wrote.")],
    nodes: Annotated[Path, typer.Option(metavar="FILE", help="Your own copy of the roster.")],
    name_column: NameColumns = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    helper: HelperKeys = None,
    as_json: JsonFlag = False,
) -> None:
    """Check that a page which you are asked to host is unchanged, and show what it pins."""
    from hushgraph.files.labels import read_labels, read_names
    from hushgraph.roster import Roster
    from hushgraph.study.form import Form
    from hushgraph.study.page import Page
    from hushgraph.study.split.terms import SplitTerms

    checked = Page.checked(file.read_bytes())
    names = read_names(nodes, name_column, label_column, encoding) if name_column else None
    roster = Roster.of(names or read_labels(nodes, column=label_column, encoding=encoding))
    checked.require_people(roster, Form.checked(roster, names=names).names)
    pins, terms = checked.pins, checked.pins["terms"]
    servers, keys = terms.get("servers", []), read_keys(helper)
    if servers and not keys:
        raise InputError(
            "This page seals people's lists to two helpers. To check that they are the right ones, "
            "give --helper with your own key.pub, and again with one that the other gave you."
        )
    if keys and sorted(keys) != sorted(servers[1:]):
        raise InputError("This page does not name those two helpers, so don't host it.")
    if as_json:
        print_json({"sha256": checked.sha256, **pins})
        return
    shown = {"page": "as hushgraph writes it", "sha256": checked.sha256}
    shown["study"] = f"{terms['statistic']} at ε={terms['epsilon']}, for {terms['size']:,} people"
    shown["helpers"] = "none: each browser adds its own noise"
    if servers:
        shown |= {"study": str(SplitTerms.from_dict(terms)), "helpers": "the two that you gave"}
    texts = ("collector", "title", "question", "consent")
    print_fields(shown | {name: " ".join(pins[name].split()) for name in texts if pins[name]})


@app.command()
def result(
    folder: Folder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a report page.")
    ] = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a finished study's estimate. Asking again costs nothing."""
    from hushgraph.cli.study_result import print_outcome
    from hushgraph.study.operating import study_result
    from hushgraph.study.protocols import BY_NAME
    from hushgraph.system.writing import new_file

    if out:
        _check_out(out, overwrite)
    outcome = study_result(folder)
    if out:
        if outcome.terms.statistic in BY_NAME:
            raise InputError("A result that names people makes no report page. Use --json.")
        with new_file(out, overwrite) as file:
            file.write(outcome.html().encode())
    print_outcome(outcome, as_json, **({"file": str(out)} if out else {}))
    if out and not as_json:
        print(f"\nWrote {out}.")


@app.command()
def demo(
    size: Annotated[int, typer.Option(min=20, max=5000, help="The number of people.")] = 300,
    epsilon: Epsilon = 2.0,
    rounds: Annotated[
        int | None, typer.Option(help=f"{_ROUNDS}  [default: 2, or 1 with --browser]")
    ] = None,
    statistic: Annotated[
        Literal["triangles", "summary"], typer.Option(help="What to collect.")
    ] = "triangles",
    browser: Annotated[
        bool, typer.Option("--browser", help="Leave one invitation open, for you to answer.")
    ] = False,
    helpers: Annotated[
        bool, typer.Option("--helpers", help="Compute on secret shares, with two helpers.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a whole study over loopback, with a participant for each person of a made-up graph."""
    from hushgraph.cli.study_result import print_outcome
    from hushgraph.evaluation.lookalike import lookalike
    from hushgraph.kernels.triangles import count_triangles
    from hushgraph.study.demo import (
        answer_round,
        demo_form,
        demo_helpers,
        participants_of,
        run_helpers,
        wait_for_the_last,
    )
    from hushgraph.study.operating import create_study, study_result
    from hushgraph.study.serving import Server

    rounds = (1 if browser or helpers else 2) if rounds is None else rounds
    if browser and helpers:
        raise InputError("With helpers, one of them hosts the page. Leave out --browser.")
    if browser and rounds != 1:
        raise InputError("A browser makes one visit, and so one round. Leave out --rounds.")
    graph = lookalike(size, mean_degree=min(45, size / 4), clustering=0.45)
    with tempfile.TemporaryDirectory() as name:
        folder, form = Path(name), demo_form(graph.roster)
        pins = demo_helpers(graph, folder) if helpers else None
        invitations = create_study(
            folder,
            graph.roster,
            epsilon=epsilon,
            statistic=statistic,
            rounds=rounds,
            form=form,
            pins=pins,
        )
        with Server(folder).in_background() as url:
            people = participants_of(graph, invitations, url, folder, epsilon, statistic, pins)[
                browser:
            ]
            for round in range(1, rounds + 1):
                print(
                    f"Round {round}: {len(people):,} participants report to {url}", file=sys.stderr
                )
                answer_round(people, f"Round {round}")
            if browser:
                link = f"{url}/#{invitations[graph.roster.texts[0]]}"
                print(f"Open this link to be the last, or press Ctrl-C:\n{link}", file=sys.stderr)
                wait_for_the_last(folder)
            if helpers:
                print("The collector and two helpers compute on shares", file=sys.stderr)
                run_helpers(folder, url, epsilon)
        outcome = study_result(folder)
    truth = count_triangles(graph.size, graph.low, graph.high)
    print_outcome(outcome, as_json, true_triangles=truth)
    if not as_json:
        but = ", but for your own picks" * browser
        print(f"True triangles{but}, which the collector never saw: {truth:,}")


def _check_out(out: Path, overwrite: bool) -> None:
    from hushgraph.system.writing import check_destination

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out writes a web page, which {out} does not name. End it in .html.")
    check_destination(out, overwrite)


def _seconds(text: str, option: str = "--deadline") -> float:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", text.strip().lower())):
        raise InputError(f"{option} takes a length of time, such as 30m or 2d, not {text!r}.")
    return float(match[1]) * _SECONDS[match[2]]


def _read_text(path: Path, encoding: str | None) -> str:
    from hushgraph.files.opening import reading

    with reading(path, encoding) as data:
        try:
            return "\n".join(data.decode("utf-8-sig").strip().splitlines())
        except UnicodeDecodeError:
            raise InputError("This is not plain text in UTF-8. Save it as that.") from None


def _print_status(folder: Path, as_json: bool, invitations: Path | None = None) -> None:
    from hushgraph.cli.study_result import shown_as
    from hushgraph.study.operating import study_status
    from hushgraph.study.planning import evaluated_as

    fields = study_status(folder)
    if as_json:
        print_json(fields | ({"invitations": str(invitations)} if invitations else {}))
        return
    shown = {
        "study": f"{fields['statistic']} at ε={fields['epsilon']:g}",
        "participants": fields["participants"],
        "download": f"at most {fields['max_download']:,} bytes each",
    }
    if "helpers" in fields:
        shown["study"] += f" for each {fields['protect']}, with two helpers"
        shown["contacts"] = f"up to {fields['max_contacts']:,} each"
    if seconds := fields["round_seconds"]:
        shown["each round lasts"] = f"{timedelta(seconds=seconds)} (hours:minutes:seconds)"
    for row in fields["progress"]:
        state = f"open until {row['deadline']}" if row["deadline"] else "open"
        if row["closed_by"]:
            state = f"closed {_CAUSES[row['closed_by']]}"
        name = f"round {row['round']} of {fields['rounds']}"
        shown[name] = f"{row['received']:,} of {row['expected']:,} reports, {state}"
    if invitations:
        errors = fields["least_std_errors"].items()
        each = (f"{shown_as(name)} ±{error:,.{2 * (error < 10)}f}" for name, error in errors)
        least = f"{', '.join(each)}, if all answer. " if errors else ""
        shown["least error"] = (
            f"{least}See `hushgraph evaluate {evaluated_as(fields['statistic'])}`."
        )
        if error := fields.get("std_error_with_helpers"):
            shown["with helpers"] = (
                f"triangles ±{error:,.{2 * (error < 10)}f}, if each names up to 10. "
                "See `hushgraph helper --help`."
            )
        shown["invitations"] = invitations
        if fields.get("needs_host"):
            shown["links"] = "work once a helper hosts the page. See `hushgraph study page`."
    elif missing := fields["missing"]:
        more = len(missing) - _MOST_LISTED
        rest = f" and {more:,} more. `status --missing` lists all." if more > 0 else ""
        shown["not answered"] = ", ".join(missing[:_MOST_LISTED]) + rest
    if "helpers" in fields and fields["round"] is None:
        shown["result"] = "ready" if fields["finished"] else "waits for both to run `helper run`"
    print_fields(shown)
