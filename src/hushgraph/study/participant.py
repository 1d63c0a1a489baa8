"""One person's side of a study."""

from __future__ import annotations

import logging
import os
import time
import warnings
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.units import Protect
from hushgraph.study.link import (
    CollectorError,
    Link,
    RoundNotOpen,
    Unreachable,
    checked_url,
    trust_for,
)
from hushgraph.study.protocols import Wire, offered_rounds, study_name, wire_for
from hushgraph.study.split.pins import Pins, require_pinned
from hushgraph.study.split.reports import SealedRows
from hushgraph.study.split.terms import read_terms
from hushgraph.study.state import Membership, State
from hushgraph.study.terms import INVITATION, Terms

QUICK_SECONDS = 0.03
"""Several times what the usual report takes to make."""
_COMPLETE = "The collector has all of this node's reports."
_log = logging.getLogger(__name__)


class Participant:
    """Take part in a study, trusting nothing that its collector sends.

    Parameters
    ----------
    invitation
        This node's line of the study's invitations.csv.
    node
        Its label on the roster. Labels match by their text, so 7 finds "7".
    neighbors
        Its contacts' labels. The study keeps the list that it had in round 1.
    url
        The collector's address.
    state
        A folder that belongs to this person and lasts. It holds what has been spent and sent.
    max_epsilon
        The most that all studies in that folder may cost together.
    statistic, rounds
        The only protocol to accept. By default that is a triangle count, in one round or two.
    helpers
        The lines of two helpers' key.pub files, got from them and never from the collector. The
        device then joins only a study with these two, and without them only one that has none.
    max_contacts
        With helpers, the most that anyone names. Make it a setting of the app, the same for all.
        A longer list is refused here, and so is a study that allows fewer.
    protect
        With helpers, "person" accepts only a study that protects all of a person's ties.
    max_download
        The most bytes of roster and broadcasts that this device accepts for a study.
    ca_file
        The certificate of a private authority, to trust in place of the public ones.
    timeout
        The seconds after which one `sync` gives up on the network.

    Privacy
    -------
    Every parameter of the noise is derived here, from terms whose ε is charged to the folder and
    which may never change. Each round's noise is drawn once; see `State`. The contacts enter only
    `_match` and the randomizer, which raise nothing, fill a fixed size, and take a fixed time.
    The warning about strangers runs the app's own code, so it waits until the link is closed.

    A tie has two ends, who may be shown different terms. All the protocols of one statistic split ε
    between them in one way: in a triangle count the earlier end sends nothing that depends on the
    tie, and in a summary, of one round or two, it spends 15% and the later end at most 85%. So two
    devices with the same settings lose no more on a tie than the limit of one.
    """

    def __init__(
        self,
        invitation: str,
        *,
        node: Hashable,
        neighbors: Iterable[Hashable],
        url: str,
        state: str | os.PathLike[str],
        max_epsilon: Amount = 1.0,
        statistic: str = "triangles",
        rounds: int | None = None,
        helpers: Iterable[str] | None = None,
        max_contacts: int | None = None,
        protect: Protect = "tie",
        max_download: int = 100_000_000,
        ca_file: str | os.PathLike[str] | None = None,
        timeout: float = 600,
    ) -> None:
        if not isinstance(invitation, str) or not INVITATION.fullmatch(invitation.strip()):
            raise InputError("An invitation is 'hg' and 40 hexadecimal digits. Copy it again.")
        if isinstance(neighbors, str | bytes) or not isinstance(neighbors, Iterable):
            raise InputError("neighbors must be a list of labels, which may be empty.")
        self._statistic, self._rounds = study_name(statistic), rounds
        offered_rounds(self._statistic, rounds)
        self._invitation, self._node = invitation.strip(), str(node)
        self._contacts = set(map(str, neighbors)) - {self._node}
        self._pins = Pins.checked(helpers, max_contacts, protect)
        if self._pins and len(self._contacts) > self._pins.max_contacts:
            raise InputError(
                f"The list has {len(self._contacts):,} contacts, and max_contacts is "
                f"{max_contacts:,}. Choose {max_contacts:,} of them. Nothing was sent."
            )
        self._url = checked_url(url)
        self._trust = trust_for(self._url, None if ca_file is None else Path(ca_file).absolute())
        limit = exact_epsilon(max_epsilon, "max_epsilon", is_limit=True)
        self._state = State(Path(state).expanduser(), self._invitation, self._node, limit)
        self._max_download, self._timeout = max_download, timeout
        self._strangers = 0
        self.status = "Not started."
        """What the last `sync` came to, in words."""
        self.reachable = True
        """False if the last `sync` ended in a failure of the network."""

    def sync(self) -> bool:
        """Do what is due now, and return True once there is nothing more to send.

        False means that the next round is not open yet or that the network failed: call again
        later. A study that must be declined, or a refusal by the collector, is a `ValueError`.
        """
        self.reachable = True
        member = self._state.membership()
        if member and member.ending:
            self.status = member.ending
            return True
        try:
            with Link(self._url, self._invitation, self._trust).within(self._timeout) as link:
                return self._advance(link)
        except RoundNotOpen:
            self.status = "The round closed before this node's report arrived."
        except Unreachable as error:
            self.reachable = False
            self.status = f"Can't reach the collector at {self._url}: {error}."
            _log.info("%s", self.status)
        finally:
            self._warn_of_strangers()
        return False

    def _advance(self, link: Link) -> bool:
        terms, protocol, round, received = self._ask(link)
        # Read after the collector's answer, which may tell of a report by another thread.
        member = self._state.membership(terms)
        _check_unchanged(member, terms)
        if received == terms.rounds:
            return self._end(member, _COMPLETE)
        if round == 0 or received < round - 1:
            missed = f"Round {received + 1} closed without a report from this node."
            return self._end(member, missed + " What it sent before counts." * (received > 0))
        if member is None and received:
            raise CollectorError(
                "The collector has a report for this invitation that was not made in this state "
                "folder. Use the folder that it was made in."
            )
        if received < round:
            require_pinned(terms, self._pins)  # also before a stored report is sent again
            if member is None:
                member = self._join(link, terms, protocol)
            elif round not in member.reports:
                member = self._draw(link, protocol, member, round)
            if round in member.reports:
                link.upload(f"rounds/{round}/report", member.reports[round])
                if round == terms.rounds:
                    return self._end(member, _COMPLETE)
        self.status = f"Reported in round {round}, and waiting for round {round + 1}."
        return False

    def _ask(self, link: Link) -> tuple[Terms, Wire | SealedRows, int, int]:
        """Get the terms, the protocol, the open round, and how many of our reports it claims."""
        answer = link.message("study")
        with _blaming_the_collector():
            protocol = wire_for(terms := read_terms(answer.get("terms")))
            round, received = answer.get("round", -1), answer.get("received", -1)
            if any(type(x) is not int or not 0 <= x <= terms.rounds for x in (round, received)):
                raise InputError("Its round and its number of reports make no sense.")
        if answer.get("node") != self._node:
            raise CollectorError(
                f"The invitation is for {answer.get('node')!r:.100}, not {self._node!r}. "
                "Check the label and the invitation."
            )
        return terms, protocol, round, received

    def _join(self, link: Link, terms: Terms, protocol: Wire | SealedRows) -> Membership:
        if terms.statistic != self._statistic or self._rounds not in (None, terms.rounds):
            raise InputError(
                f"This device is not set to accept a study of {terms.statistic} with rounds="
                f"{terms.rounds}, so nothing was sent. If that is what everyone was told, give "
                f"--statistic {terms.statistic} --rounds {terms.rounds} (keywords in Python)."
            )
        self._state.check_budget(terms)
        self._check_download(terms.roster_bytes)
        content = link.download("roster", terms.roster_bytes)
        with _blaming_the_collector():
            roster = terms.read_roster(content)
            # Each contact is then one look-up, whatever the roster's size, order and labels.
            positions = dict(zip(roster.texts, roster.positions.tolist(), strict=True))
            if self._node not in positions:
                raise InputError(f"The roster does not list {self._node!r}.")
        position = positions[self._node]
        sizes = [protocol.broadcast_size(round + 1, position) for round in range(terms.rounds)]
        self._check_download(terms.roster_bytes + sum(sizes))
        broadcast = link.download("rounds/1/briefing", sizes[0]) if sizes[0] else b""
        with _fixed_time(protocol, 1, position):
            tied = self._match(positions)
            report = protocol.randomize(1, position, tied, broadcast, Randomness.fresh())
        member = self._state.join(terms, position, np.packbits(tied).tobytes(), report)
        _check_unchanged(member, terms)
        return member

    def _draw(
        self, link: Link, protocol: Wire | SealedRows, member: Membership, round: int
    ) -> Membership:
        terms, position = member.terms, member.position
        if member.contacts is None:  # another process has just ended the study
            return member
        self._state.check_budget(terms)
        size = protocol.broadcast_size(round, position)
        broadcast = link.download(f"rounds/{round}/briefing", size)
        with _fixed_time(protocol, round, position):
            tied = np.unpackbits(np.frombuffer(member.contacts, np.uint8), count=terms.size) > 0
            report = protocol.randomize(round, position, tied, broadcast, Randomness.fresh())
        return self._state.keep(member, round, report)

    def _match(self, positions: dict[str, int]) -> Bools:
        """Mark the contacts' positions. An error here would let the collector test for a tie."""
        found = [positions[label] for label in self._contacts if label in positions]
        tied = np.zeros(len(positions), dtype=bool)
        tied[found] = True
        self._strangers = len(self._contacts) - len(found)
        return tied

    def _warn_of_strangers(self) -> None:
        strangers, self._strangers = self._strangers, 0
        if strangers:
            message = f"Left out {strangers:,} of the contacts, as not on the study's roster."
            try:
                warnings.warn(message, stacklevel=3)
            except Exception:  # where warnings are errors
                _log.warning(message)

    def _check_download(self, size: int) -> None:
        if size > self._max_download:
            raise InputError(
                f"The study needs a download of {size:,} bytes, and max_download is "
                f"{self._max_download:,}. Decline the study, or raise max_download."
            )

    def _end(self, member: Membership | None, ending: str) -> bool:
        if member:
            self._state.end(member, ending)
        self.status = ending
        return True


@contextmanager
def _fixed_time(protocol: Wire | SealedRows, round: int, position: int) -> Iterator[None]:
    """Stretch the work on the contacts to a public time, or else to a doubling of it."""
    # A rehearsal on made-up input loads the kernels, which could take longer than the hold.
    broadcast = b"\xff" * protocol.broadcast_size(round, position)
    first_only = np.arange(protocol.size) == 0
    protocol.randomize(round, position, first_only, broadcast, Randomness.fresh())
    hold, started = QUICK_SECONDS + protocol.slow_seconds(round, position), time.monotonic()
    yield
    while (spare := started + hold - time.monotonic()) < 0:
        hold *= 2
    time.sleep(spare)


def _check_unchanged(member: Membership | None, terms: Terms) -> None:
    if member and member.terms != terms:
        before, now = member.terms.to_dict(), terms.to_dict()
        changed = ", ".join(name for name in before | now if now.get(name) != before.get(name))
        raise CollectorError(
            f"The study has changed since this node joined it ({changed}), so nothing was sent. "
            "Check the URL, or tell the study's operator."
        )


@contextmanager
def _blaming_the_collector() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise CollectorError(
            f"The collector offers a study that can't be joined. {error} Nothing was sent. "
            "Tell the study's operator."
        ) from None
