"""A helper: a folder with a key, and a client that connects out to a collector."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from hushgraph.errors import InputError, printable
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.units import check_protect
from hushgraph.study.link import (
    CollectorError,
    Link,
    RoundNotOpen,
    Unreachable,
    checked_url,
    trust_for,
)
from hushgraph.study.outcome import Outcome
from hushgraph.study.split import journal, server
from hushgraph.study.split.channel import HELLO_BYTES, RunOver
from hushgraph.study.split.inputs import MAX_GROUPS_BYTES, Groups, Inputs, decode_reports
from hushgraph.study.split.keys import SIGNATURE_BYTES, PrivateKey, PublicKey
from hushgraph.study.split.reports import report_size
from hushgraph.study.split.results import outcome_of, result_size
from hushgraph.study.split.shares import Stopped
from hushgraph.study.split.terms import HELPERS, SplitTerms
from hushgraph.system.database import FileKind
from hushgraph.system.disks import locked, make_private_folder
from hushgraph.system.writing import new_file

Answer = TypeVar("Answer")

KEY_FILE = "key.pub"
# One file holds both, so that the record of what was spent can't be lost without the key.
_FILE = FileKind("helper", b"hgHe", 1, "CREATE TABLE key (secret BLOB NOT NULL);" + journal.SCHEMA)
_FILE_NAME = "helper.db"
_LONGEST_PAUSE_SECONDS = 10
_LONGEST_RUN_SECONDS = 7 * 86_400


def init_helper(folder: Path) -> PublicKey:
    """Make a helper's key, unless the folder has one, and write key.pub."""
    make_private_folder(folder)
    with suppress(FileExistsError), _FILE.creating(folder / _FILE_NAME) as database:
        database.execute("INSERT INTO key VALUES (?)", [secrets.token_bytes(32)])
    public = private_key(folder).public
    with new_file(folder / KEY_FILE, overwrite=True) as file:
        file.write(f"{public}\n".encode())
    return public


def private_key(folder: Path) -> PrivateKey:
    """The key in a helper's folder."""
    if not (folder / _FILE_NAME).exists():
        raise InputError(
            f"There is no helper in {folder}. Check the path, or run `hushgraph helper init`."
        )
    with _FILE.opened(folder / _FILE_NAME) as database:
        return PrivateKey(database.execute("SELECT secret FROM key").fetchone()[0])


def access_statement(terms: SplitTerms) -> bytes:
    """What a helper signs to be let in. The signature protects no secret, only the relay."""
    return b"hushgraph access" + terms.digest


def result_statement(inputs: bytes, result: bytes) -> bytes:
    """What a helper signs once it has the result."""
    return b"hushgraph result" + inputs + result


class Helper:
    """Takes part in the study at one address, trusting nothing that its collector sends."""

    def __init__(
        self,
        folder: Path,
        url: str,
        max_epsilon: Amount,
        protect: str = "tie",
        ca_file: Path | None = None,
        patience: float = 600,
        tell: Callable[[str], None] = lambda news: None,
    ) -> None:
        check_protect(protect)
        self._key, self._path = private_key(folder), folder / _FILE_NAME
        limit = exact_epsilon(max_epsilon, "--max-epsilon", is_limit=True)
        self._journal = journal.Journal(_FILE, self._path, limit, protect)
        self._url, self._protect = checked_url(url), protect
        self._trust = trust_for(self._url, ca_file and ca_file.absolute())
        self._patience = _Patience(str(self._url), patience, tell)

    def run(self) -> Outcome:
        """Wait for the study to close and for the other helper, compute, and return the result."""
        terms = self._terms()
        self._accept(terms)
        with (
            locked(self._path),
            self._linked(self._key.sign(access_statement(terms)).hex()) as link,
        ):
            inputs = self._download(link, terms)
            result = self._result(link, inputs)
            signed = result + self._key.sign(result_statement(inputs.digest, result))
            self._patience.ask(link.upload, "helper/result", signed)
        return outcome_of(terms, inputs.groups, result)

    def _terms(self) -> SplitTerms:
        with self._linked("none") as link:
            try:
                offer = self._patience.ask(link.message, "helper/terms")
            except CollectorError as error:
                if error.reason is None:
                    raise
                raise InputError(f"{self._url} has no study with helpers. Check the URL.") from None
        return SplitTerms.from_dict(offer.get("terms"))

    def _accept(self, terms: SplitTerms) -> None:
        if self._key.public not in [terms.keys[helper] for helper in HELPERS]:
            raise InputError(
                f"The study at {self._url} does not name this helper's key. Check the URL, and "
                "which key.pub its operator was given."
            )
        terms.require_unit(self._protect)
        other = terms.servers[3 - terms.keys.index(self._key.public)]
        keys = f"The collector's key: {terms.servers[0]}\nThe other helper's key: {other}"
        self._patience.say(f"The study: {terms}.\n{keys}")
        self._journal.check_budget(terms)
        server.require_room(terms, HELPERS[0])

    def _download(self, link: Link, terms: SplitTerms) -> Inputs:
        def status() -> tuple[int, int]:
            fields = link.message("helper/status")
            count, length = fields.get("reports"), fields.get("groups_bytes")
            if type(count) is not int or type(length) is not int or count > terms.size:
                raise CollectorError("The collector's status makes no sense. Tell its operator.")
            if fields.get("closed") is not True:
                raise CollectorError("The study is still open.", "not_yet")
            return count, min(length, MAX_GROUPS_BYTES)

        count, length = self._patience.ask(status, waiting="Waiting for the study to close.")
        if count < 1:
            raise InputError("Nobody answered, so there is nothing to compute. Nothing was spent.")
        self._patience.say(f"It has closed, with {count:,} reports.")
        groups = Groups.decode(self._patience.ask(link.download, "helper/groups", length), terms)
        content = self._patience.ask(
            link.download, "helper/reports", count * (4 + report_size(terms))
        )
        return Inputs(terms, groups, decode_reports(content, terms))

    def _result(self, link: Link, inputs: Inputs) -> bytes:
        terms = inputs.terms
        while True:
            agreed, result = self._journal.lookup(terms)
            if agreed not in (None, inputs.digest):
                raise Stopped(journal.CHANGED)
            if result := result or self._signed_copy(link, inputs):
                if agreed is None:
                    raise Stopped("The study has a result, and this folder no record of its run.")
                return self._journal.finish(terms, result)
            relay = _LinkedRelay(link, self._patience)
            try:
                return server.run(inputs, self._key, self._journal, relay, Randomness.fresh())
            except RunOver:
                self._patience.say("Another server has left the run. Starting again.")
                time.sleep(0.1)
            except InputError:
                relay.stop()
                raise

    def _signed_copy(self, link: Link, inputs: Inputs) -> bytes | None:
        """The result as the other helper has signed it, if it has."""
        terms = inputs.terms
        if self._patience.ask(link.message, "helper/status").get("signed") is not True:
            return None
        signed = self._patience.ask(
            link.download, "helper/result", result_size(terms) + SIGNATURE_BYTES
        )
        result, signature = signed[:-SIGNATURE_BYTES], signed[-SIGNATURE_BYTES:]
        other = terms.keys[3 - terms.keys.index(self._key.public)]
        if not other.has_signed(result_statement(inputs.digest, result), signature):
            raise Stopped("The collector offers a result that the other helper has not signed.")
        return result

    @contextmanager
    def _linked(self, token: str) -> Iterator[Link]:
        with Link(self._url, token, self._trust).within(_LONGEST_RUN_SECONDS) as link:
            try:
                yield link
            except (RunOver, RoundNotOpen):
                raise CollectorError(
                    "The collector's reply makes no sense. Tell its operator."
                ) from None


@dataclass
class _Patience:
    """Waits and retries, and tells the person why."""

    url: str
    seconds: float
    tell: Callable[[str], None]
    _news: str = ""

    def ask(self, request: Callable[..., Answer], *arguments: object, waiting: str = "") -> Answer:
        """Repeat a request until it has its answer, or the network has been down for too long."""
        started, failing_since = time.monotonic(), None
        while True:
            asked = time.monotonic()
            try:
                return request(*arguments)
            except Unreachable as error:
                news = f"Can't reach the collector at {self.url}: {error}."
                failing_since = failing_since or time.monotonic()
                if time.monotonic() - failing_since >= self.seconds:
                    raise InputError(f"{news} Check the URL, and run this again.") from None
                self.say(f"{news} Trying again.")
            except CollectorError as error:
                if error.code == "run_over":
                    raise RunOver from None
                if error.code in ("stopped", "different_result"):
                    raise Stopped(printable(f"{error.reason!s:.200}")) from None
                if error.code != "not_yet":
                    raise
                failing_since = None
                self.say(waiting)
            pause = min(0.1 + (asked - started) / 10, _LONGEST_PAUSE_SECONDS if waiting else 2)
            time.sleep(max(asked + pause - time.monotonic(), 0))

    def say(self, news: str) -> None:
        if news and news != self._news:
            self.tell(news)
            self._news = news


@dataclass
class _LinkedRelay:
    """A `Relay` over HTTP, for one run."""

    link: Link
    patience: _Patience
    run: str = ""

    def meet(self, hello: bytes) -> list[bytes]:
        self.run = f"helper/runs/{hello.hex()}"
        waiting = "Waiting for the other helper. Both must be online at once."
        hellos = self.patience.ask(self.link.download, self.run, 3 * HELLO_BYTES, waiting=waiting)
        self.patience.say("Computing.")
        return [hellos[start : start + HELLO_BYTES] for start in range(0, len(hellos), HELLO_BYTES)]

    def exchange(
        self, step: int, messages: Mapping[int, bytes], sizes: Mapping[int, int]
    ) -> dict[int, bytes]:
        (first, second), size, is_sent = sorted(messages), sum(sizes.values()), False

        def request() -> bytes:
            nonlocal is_sent
            if is_sent:
                return self.link.download(f"{self.run}/{step}", size)
            try:
                path = f"{self.run}/{step}/{len(messages[first])}"
                return self.link.download(path, size, messages[first] + messages[second])
            except CollectorError:
                is_sent = True  # it has answered, and the others' messages may still come
                raise

        both = self.patience.ask(request)
        return {first: both[: sizes[first]], second: both[sizes[first] :]}

    def stop(self) -> None:
        """Tell the others not to wait, if they can be reached."""
        if self.run:
            with suppress(Unreachable, CollectorError):
                self.link.upload(f"{self.run}/stop", b"")
