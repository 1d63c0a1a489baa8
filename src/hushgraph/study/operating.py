"""What a study's operator does: create it, watch it, and read its result."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hushgraph.errors import InputError
from hushgraph.mechanisms.catalog import CATALOG, statistic_name
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.ledger import Ledger
from hushgraph.roster import Roster
from hushgraph.study.founding import found
from hushgraph.study.store import FILE, Store
from hushgraph.study.terms import Terms, encode_roster, hash_invitation
from hushgraph.system.memory import require_memory
from hushgraph.system.writing import drafted, take_free_name

DEFAULT_MAX_DOWNLOAD = 10_000_000
_OF_OWN_LISTS = ("edges", "stars", "degrees", "degree_distribution")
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
    ledger: Ledger | None = None,
    as_text: Callable[[dict[str, str]], str] | None = None,
) -> dict[str, str]:
    """Pay for a study and start it in a folder. Returns each label's invitation, this once.

    With ``as_text`` they are also written to invitations.csv. A call that finishes an interrupted
    one, or corrects its deadline, makes none and returns none.
    """
    from hushgraph.study.protocols import PROTOCOLS, protocol_for

    statistic = statistic_name(statistic, [*CATALOG, "summary"])
    if len(roster) < 3:
        raise InputError(f"A study needs at least 3 nodes, not {len(roster)}. Check the roster.")
    if round_seconds is not None and not 0 < round_seconds <= _MAX_ROUND_SECONDS:
        raise InputError("A round's deadline must be above 0 and at most 1,000 days. Try 2d.")
    if rounds is None:
        from hushgraph.mechanisms.triangles.server import default_rounds

        usual = default_rounds(len(roster), exact_epsilon(epsilon), in_a_study=True)
        wanted = usual if max_download is None else 2
        rounds = wanted if (statistic, wanted) in PROTOCOLS else 3 - wanted
    content = encode_roster(roster)
    asked = Terms(
        id=secrets.token_hex(16),
        statistic=statistic,
        rounds=rounds,
        epsilon=exact_epsilon(epsilon),
        size=len(roster),
        max_download=DEFAULT_MAX_DOWNLOAD if max_download is None else max_download,
        roster_bytes=len(content),
        roster_sha256=hashlib.sha256(content).hexdigest(),
    )
    terms = Terms.from_dict(asked.to_dict())
    protocol_for(terms)
    # The result holds up to four copies of the n²/16 bytes of pair bits.
    require_memory("A study", terms.size, lambda nodes: nodes**2 / 4, "Use a larger machine.")
    invitations: dict[str, str] = {}

    def write(invitations_path: Path, path: Path) -> None:
        invitations.update({label: "hg" + secrets.token_hex(20) for label in roster.texts})
        if as_text:
            with drafted(invitations_path, take_free_name, private=True) as file:
                file.write(as_text(invitations).encode())
        hashes = map(hash_invitation, invitations.values())
        with FILE.creating(path) as database:
            row = terms.to_json(), round_seconds, secrets.token_bytes(32), content
            database.execute("INSERT INTO study VALUES (?, ?, ?, ?)", row)
            nodes = zip(roster.positions.tolist(), invitations, hashes, strict=True)
            database.executemany("INSERT INTO nodes VALUES (?, ?, ?)", nodes)
            database.execute("INSERT INTO rounds (round, expected) VALUES (1, ?)", [terms.size])

    found(folder, terms, round_seconds, ledger, write)
    return invitations


def study_status(folder: Path) -> dict[str, Any]:
    """The terms and the progress of each round, for JSON."""
    with Store.open(folder) as store:
        store.keep_time(serving=False)
        terms, rounds, round_seconds = store.terms, store.rounds(), store.round_seconds
    finished = rounds[-1].closed_by is not None
    return {
        "id": terms.id,
        "statistic": terms.statistic,
        "epsilon": float(terms.epsilon),
        "participants": terms.size,
        "max_download": terms.max_download,
        "rounds": terms.rounds,
        "round_seconds": round_seconds,
        "round": None if finished else rounds[-1].round,
        "finished": finished,
        "progress": [row._asdict() | {"deadline": _moment(row.deadline)} for row in rounds],
    }


@dataclass(frozen=True)
class Outcome:
    """A finished study's result, and whose graph it is about."""

    terms: Terms
    result: Any
    answered: int
    left: int
    """Of those who answered round 1, how many did not answer round 2."""

    @property
    def scope(self) -> str:
        """Whose graph the result estimates, in words."""
        size = self.terms.size
        scope = f"all {size:,} participants"
        if self.answered < size:
            scope = f"the {self.answered:,} of {size:,} participants who answered round 1"
        left = f"; {self.left:,} left before round 2, which widens the interval"
        halves = ", each of which counts as half a tie"
        if self.terms.statistic in _OF_OWN_LISTS:
            return (
                f"the contacts named by {scope}{halves if self.terms.statistic == 'edges' else ''}"
            )
        return f"the ties among {scope}{left if self.left else ''}"


def study_result(folder: Path) -> Outcome:
    """Estimate from the stored reports. It draws no noise, so asking again costs nothing."""
    from hushgraph.study.protocols import protocol_for

    with Store.open(folder) as store:
        store.keep_time(serving=False)
        terms, last = store.terms, store.rounds()[-1]
        if not last.closed_by:
            raise InputError(
                f"Round {last.round} is still open, with {last.received:,} of {last.expected:,} "
                "reports. Wait for the rest, or run `hushgraph study close`."
            )
        rounds = [store.reports(round + 1) for round in range(terms.rounds)]
        roster = terms.read_roster(store.roster)
    if not rounds[0]:
        raise InputError("Nobody answered round 1, so there is no result. Create another study.")
    result = protocol_for(terms).estimate(rounds, roster)
    return Outcome(terms, result, len(rounds[0]), len(rounds[0]) - len(rounds[-1]))


def _moment(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
