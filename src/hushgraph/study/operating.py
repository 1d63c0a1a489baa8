"""What a study's operator does: create it, look after it, and read its result."""

from __future__ import annotations

import hashlib
import os
import re
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hushgraph.errors import InputError
from hushgraph.mechanisms.triangles.server import default_rounds
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.ledger import Ledger
from hushgraph.roster import Roster
from hushgraph.study.form import Form, checked_address
from hushgraph.study.founding import INVITATIONS, found
from hushgraph.study.outcome import Outcome
from hushgraph.study.page import Page
from hushgraph.study.planning import error_with_helpers, least_errors
from hushgraph.study.protocols import offered_rounds, protocol_for, study_name
from hushgraph.study.split import journal
from hushgraph.study.split.inputs import Groups
from hushgraph.study.split.keys import PrivateKey
from hushgraph.study.split.pins import Pins
from hushgraph.study.split.results import outcome_of
from hushgraph.study.split.server import require_room
from hushgraph.study.split.terms import COLLECTOR, SplitTerms
from hushgraph.study.store import FILE, FILE_NAME, Store, write_form
from hushgraph.study.terms import INVITATION, Terms, encode_labels, hash_invitation, new_invitation
from hushgraph.system.disks import locked
from hushgraph.system.memory import require_memory
from hushgraph.system.writing import drafted, new_file, take_free_name

DEFAULT_MAX_DOWNLOAD = 10_000_000
_MAX_ROUND_SECONDS = 1000 * 86_400


def create_study(
    folder: Path,
    roster: Roster,
    *,
    epsilon: Amount,
    statistic: str = "triangles",
    rounds: int | None = None,
    max_download: int | None = None,
    round_seconds: float | None = None,
    form: Form | None = None,
    pins: Pins | None = None,
    ledger: Ledger | None = None,
    as_text: Callable[[dict[str, str]], str] | None = None,
) -> dict[str, str]:
    """Pay for a study and start it in a folder. Returns each label's invitation, this once.

    With ``as_text`` they are also written to invitations.csv. A call that finishes an interrupted
    one, or corrects its deadline, makes none and returns none.
    """
    form = form or Form()
    _check_duration(round_seconds)
    if form.url and rounds not in (None, 1):
        raise InputError("A link means one visit, and so one round. Leave out --rounds or --url.")
    if form.url and (least := min(offered_rounds(study_name(statistic)))) > 1:
        raise InputError(f"A link means one visit. This study takes {least}, so leave out --url.")
    rounds = 1 if form.url else rounds
    content = encode_labels(roster.texts)
    seed = secrets.token_bytes(32)
    terms = draw_up_terms(
        content, epsilon, statistic, rounds, max_download, len(set(form.groups)), pins, seed
    )
    if isinstance(terms, SplitTerms):
        require_room(terms, COLLECTOR)
    # The result holds up to four copies of the n²/16 bytes of pair bits.
    require_memory("A study", terms.size, lambda nodes: nodes**2 / 4, "Use a larger machine.")
    invitations: dict[str, str] = {}

    def write(invitations_path: Path, path: Path) -> None:
        invitations.update({label: new_invitation() for label in roster.texts})
        if as_text:
            with drafted(invitations_path, take_free_name, private=True) as file:
                file.write(as_text(invitations).encode())
        hashes = map(hash_invitation, invitations.values())
        with FILE.creating(path) as database:
            row = terms.to_json(), round_seconds, seed, content
            database.execute("INSERT INTO study VALUES (?, ?, ?, ?)", row)
            nodes = zip(roster.positions.tolist(), invitations, hashes, strict=True)
            database.executemany("INSERT INTO nodes VALUES (?, ?, ?)", nodes)
            database.execute("INSERT INTO rounds (round, expected) VALUES (1, ?)", [terms.size])
            write_form(database, form)
            if pins:
                database.execute(journal.SCHEMA)

    found(folder, terms, form, round_seconds, ledger, write)
    return invitations


def draw_up_terms(
    roster: bytes,
    epsilon: Amount,
    statistic: str,
    rounds: int | None = None,
    max_download: int | None = None,
    groups: int = 0,
    pins: Pins | None = None,
    seed: bytes = b"",
) -> Terms:
    """Choose what was left open, and refuse a study that can't be run.

    With helpers, the collector's key comes from the secret ``seed``.
    """
    statistic, size = study_name(statistic), roster.count(0)
    if size < 3:
        raise InputError(f"A study needs at least 3 nodes, not {size}. Check the roster.")
    if statistic == "table" and not groups:
        raise InputError("A table needs everyone's group. Give --groups.")
    if rounds is None:
        rounds = min(offered_rounds(statistic))
        if statistic in ("triangles", "summary") and not (pins or groups):
            by_size = default_rounds(size, exact_epsilon(epsilon), in_a_study=True)
            rounds = 2 if max_download or statistic == "summary" else by_size
    asked = Terms(
        id=secrets.token_hex(16),
        statistic=statistic,
        rounds=rounds,
        epsilon=exact_epsilon(epsilon),
        size=size,
        max_download=DEFAULT_MAX_DOWNLOAD if max_download is None else max_download,
        roster_bytes=len(roster),
        roster_sha256=hashlib.sha256(roster).hexdigest(),
        groups=groups,
    )
    if pins:
        servers = [str(PrivateKey(seed).public), *pins.helpers]
        added = {"max_contacts": pins.max_contacts, "protect": pins.protect, "servers": servers}
        return SplitTerms.from_dict(asked.to_dict() | added)
    terms = Terms.from_dict(asked.to_dict())
    protocol_for(terms)
    return terms


def study_status(folder: Path) -> dict[str, Any]:
    """The terms and the progress of each round, for JSON."""
    with Store.open(folder) as store:
        store.keep_time(serving=False)
        terms, rounds, round_seconds = store.terms, store.rounds(), store.round_seconds
        missing, errors = store.missing(), least_errors(terms, store.form)
        better, needs_host = (
            error_with_helpers(terms, store.form),
            store.form.url and not store.page_url(),
        )
    finished = closed = rounds[-1].closed_by is not None
    split: dict[str, Any] = {"std_error_with_helpers": better} if better else {}
    if isinstance(terms, SplitTerms):
        finished = _opened(folder, terms) is not None
        split = {"max_contacts": terms.max_contacts, "protect": terms.protect}
        split |= {"helpers": list(terms.servers[1:]), "needs_host": bool(needs_host)}
    return {
        "id": terms.id,
        "statistic": terms.statistic,
        "epsilon": float(terms.epsilon),
        "participants": terms.size,
        "max_download": terms.max_download,
        "rounds": terms.rounds,
        "round_seconds": round_seconds,
        "round": None if closed else rounds[-1].round,
        "finished": finished,
        "progress": [row._asdict() | {"deadline": _moment(row.deadline)} for row in rounds],
        "missing": missing,
        "least_std_errors": errors,
        **split,
    }


def reminders(folder: Path) -> list[dict[str, str]]:
    """A row for each who has not answered, with their link while invitations.csv has it."""
    with Store.open(folder) as store:
        store.keep_time(serving=False)
        rows = {label: {"node": label} for label in store.missing()}
        for label, name in zip(store.people.texts, store.form.names, strict=False):
            rows.get(label, {})["name"] = name
        url, path = store.page_url() or store.form.url, folder / INVITATIONS
        if url and path.exists():
            invitations = INVITATION.findall(path.read_bytes().decode("latin-1"))
            held = {node[1]: text for text in invitations if (node := store.invited(text))}
            for label, row in rows.items():
                row["link"] = f"{url}#{held[label]}" if label in held else ""
    return list(rows.values())


def extend_study(folder: Path, seconds: float, round: int | None = None) -> None:
    """Put off the open round's deadline. A collector that runs follows at once."""
    _check_duration(seconds)
    with Store.open(folder) as store:
        store.extend(seconds, round)


def reissue(folder: Path, label: str) -> dict[str, Any]:
    """Give a node a new invitation and revoke its old one. What it has reported stands."""
    invitation = new_invitation()
    with Store.open(folder) as store, locked(folder / INVITATIONS):
        position, old = store.reissue(label, invitation)
        # If an earlier run was interrupted, the node's line holds an invitation before the old one.
        own = re.compile(rf'"?\'?{re.escape(label.encode().decode("latin-1"))}"?[,;\t]')

        def renewed(line: str) -> str:
            held = INVITATION.findall(line)[0]
            is_theirs = hash_invitation(held) == old or (
                own.match(line) and not store.invited(held)
            )
            return line.replace(held, invitation) if is_theirs else line

        _edit_invitations(folder, rf"(?m)^.*{INVITATION.pattern}.*", renewed)
        url, received = store.page_url() or store.form.url, store.received_from(position)
    link = {"link": f"{url}#{invitation}"} if url else {}
    return {"node": label, "invitation": invitation, **link, "received": received}


def host_page(folder: Path, url: str, out: Path, overwrite: bool = False) -> Page:
    """Write the page for someone to host at ``url``, allow that origin, and point links there."""
    url = checked_address(url)
    with Store.open(folder) as store, locked(folder / INVITATIONS):
        if not store.form.url:
            raise InputError("The page must name its collector. Create the study with --url.")
        page = Page.of(store.terms, store.form, store.form.url)
        with new_file(out, overwrite) as file:
            file.write(page.html.encode())
        store.move_page(url)
        _edit_invitations(folder, rf"https?://[^\s\",;#]+(?=#{INVITATION.pattern})", lambda _: url)
    return page


def _edit_invitations(folder: Path, pattern: str, new: Callable[[str], str]) -> None:
    """Keep invitations.csv true, if it is still there, and leave all else in it as it is."""
    if (path := folder / INVITATIONS).exists():
        text = re.sub(pattern, lambda match: new(match[0]), path.read_bytes().decode("latin-1"))
        with drafted(path, os.replace, private=True) as file:
            file.write(text.encode("latin-1"))


def study_result(folder: Path) -> Outcome:
    """Estimate from the stored reports. It draws no noise, so asking again costs nothing."""
    with Store.open(folder) as store:
        store.keep_time(serving=False)
        terms, last = store.terms, store.rounds()[-1]
        if not last.closed_by:
            raise InputError(
                f"Round {last.round} is still open, with {last.received:,} of {last.expected:,} "
                "reports. Wait for the rest, or run `hushgraph study close`."
            )
        rounds = [store.reports(round + 1) for round in range(terms.rounds)]
        roster, form = store.people, store.form
    if not rounds[0]:
        raise InputError("Nobody answered round 1, so there is no result. Create another study.")
    if isinstance(terms, SplitTerms):
        if (opened := _opened(folder, terms)) is None:
            raise InputError(
                "The helpers have not computed the result yet. Keep `hushgraph study serve` "
                "running, and ask both to run `hushgraph helper run`."
            )
        return outcome_of(terms, Groups.of(form.grouping(roster)), opened, form.title)
    return Outcome.of(terms, rounds, roster, form.grouping(roster), form.title)


def _opened(folder: Path, terms: SplitTerms) -> bytes | None:
    return journal.Journal(FILE, folder / FILE_NAME).lookup(terms)[1]


def _check_duration(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds <= _MAX_ROUND_SECONDS:
        raise InputError("A round's deadline must be above 0 and at most 1,000 days. Try 2d.")


def _moment(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
