"""`hushgraph join`."""

import sys
import time
import warnings
from pathlib import Path
from typing import Annotated

import typer

from hushgraph.cli.helper import HelperKeys, LeastUnit, MaxContacts, read_keys
from hushgraph.cli.output import JsonFlag, print_json
from hushgraph.errors import InputError

_LONGEST_PAUSE_SECONDS = 30


def join(
    invitation_file: Annotated[Path, typer.Argument(help="Your invitation, or invitations.csv.")],
    node: Annotated[str, typer.Option(metavar="LABEL", help="Your label on the roster.")],
    neighbors: Annotated[Path, typer.Option(metavar="FILE", help="Your contacts, one a line.")],
    url: Annotated[str, typer.Option("--url", metavar="URL", help="The collector's address.")],
    state: Annotated[
        Path, typer.Option(metavar="DIR", help="Your own folder. Keep it, and use it every time.")
    ],
    max_epsilon: Annotated[
        float, typer.Option(help="The most that all studies in that folder may cost together.")
    ] = 1.0,
    statistic: Annotated[
        str, typer.Option(metavar="NAME", help="The only statistic to join a study of.")
    ] = "triangles",
    rounds: Annotated[int | None, typer.Option(help="Join only a study of so many rounds.")] = None,
    helper: HelperKeys = None,
    max_contacts: MaxContacts = None,
    protect: LeastUnit = "tie",
    max_download: Annotated[
        int, typer.Option(metavar="BYTES", help="Decline a study that needs more.")
    ] = 100_000_000,
    ca_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A private authority's certificate.")
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Do what is due now, and stop.")] = False,
    patience: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to retry when the network fails.")
    ] = 120,
    as_json: JsonFlag = False,
) -> None:
    """Take part in a study, and wait until there is nothing more to send. Safe to run again."""
    from hushgraph.cli.invitations import read_contacts, read_invitation
    from hushgraph.study.participant import Participant

    participant = Participant(
        read_invitation(invitation_file, node),
        node=node,
        neighbors=read_contacts(neighbors, node),
        url=url,
        state=state,
        max_epsilon=max_epsilon,
        statistic=statistic,
        rounds=rounds,
        helpers=read_keys(helper),
        max_contacts=max_contacts,
        protect=protect,
        max_download=max_download,
        ca_file=ca_file,
    )
    started = reached = time.monotonic()
    shown = None
    while True:
        with warnings.catch_warnings(record=True) as caught:
            done = participant.sync()
        # The pause counts from here, so that the next poll does not show whether this printed.
        now = time.monotonic()
        for warning in caught:
            print("Warning:", warning.message, file=sys.stderr)
        if participant.reachable:
            reached = now
        elif once or now - reached >= patience:
            raise InputError(f"{participant.status} Check the URL, and run this again.")
        if done or once:
            break
        if participant.status != shown:
            print(shown := participant.status, file=sys.stderr)
        pause = min(0.2 + (now - started) / 10, _LONGEST_PAUSE_SECONDS)
        time.sleep(max(now + pause - time.monotonic(), 0))
    if as_json:
        print_json({"node": node, "done": done, "status": participant.status})
    else:
        print(participant.status)
