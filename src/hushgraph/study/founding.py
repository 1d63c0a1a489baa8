"""Put a new study on disk and pay for it, so that any run that stops can be run again."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hushgraph.errors import InputError
from hushgraph.privacy.ledger import Ledger
from hushgraph.study.form import Form
from hushgraph.study.split.terms import SplitTerms
from hushgraph.study.store import FILE, FILE_NAME, Store, read_form, read_settings, upgrade
from hushgraph.study.terms import Terms
from hushgraph.system.disks import flush_names, locked, make_private_folder

INVITATIONS = "invitations.csv"
_DRAFTS = ".unfinished"
_DRAFT_NAME = "draft.db"  # not a study's name, so that `serve` can't be pointed at it


def found(
    folder: Path,
    terms: Terms,
    form: Form,
    round_seconds: float | None,
    ledger: Ledger | None,
    write: Callable[[Path, Path], None],
) -> None:
    """Have ``write(invitations, database)`` make drafts in that order, pay, and move them in.

    Privacy
    -------
    Nothing serves a draft, and it becomes a study only after the charge. The ledger charges once
    for each study's random id. A draft that is found is finished as it stands, so a charge never
    covers other terms or a second set of invitations. The deadline is no part of the guarantee.
    """
    is_new = not folder.exists()
    try:
        make_private_folder(folder)
        with locked(folder / FILE_NAME):
            if (folder / FILE_NAME).exists():
                _correct_deadline(folder, terms, form, round_seconds)
            elif drafted := _draft_to_finish(folder, terms, form, round_seconds, ledger):
                _finish(folder, drafted, ledger)
            else:
                _start(folder, terms, ledger, write)
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # only an empty one goes


def _correct_deadline(folder: Path, terms: Terms, form: Form, round_seconds: float | None) -> None:
    with Store.open(folder) as store:
        is_same = _alike(store.terms, terms) and store.form == form
        if not (is_same and store.round_seconds != round_seconds and store.restart(round_seconds)):
            raise InputError(f"{folder} holds a study, and none is run twice. Name another folder.")


def _draft_to_finish(
    folder: Path, terms: Terms, form: Form, round_seconds: float | None, ledger: Ledger | None
) -> Terms | None:
    if not (path := folder / _DRAFTS / _DRAFT_NAME).exists():
        return None
    with FILE.opened(path) as database:
        upgrade(database)
        drafted = read_settings(database)[0]
        if _alike(drafted, terms) and read_form(database) == form:
            database.execute("UPDATE study SET round_seconds = ?", [round_seconds])
            return drafted
    if ledger and ledger.has_paid(drafted.id):
        raise InputError(
            f"{folder} holds an unfinished study that is paid for: {drafted.statistic} at "
            f"ε={float(drafted.epsilon):.15g} with --rounds {drafted.rounds}, for {drafted.size:,} "
            "people. Run its command again to finish it, at no further cost."
        )
    return None


def _start(
    folder: Path, terms: Terms, ledger: Ledger | None, write: Callable[[Path, Path], None]
) -> None:
    # An empty file invites nobody.
    if (taken := folder / INVITATIONS).exists() and taken.stat().st_size:
        raise InputError(f"{taken} exists, and no study is run twice. Name another folder.")
    if (drafts := folder / _DRAFTS).exists():
        _discard(drafts)
    try:
        make_private_folder(drafts)
        flush_names(folder)
        write(drafts / INVITATIONS, drafts / _DRAFT_NAME)
        _finish(folder, terms, ledger)
    except BaseException:
        # Only the ledger knows whether a commit that was interrupted took effect.
        with suppress(OSError, InputError):
            if not (ledger.has_paid(terms.id) if ledger else (drafts / _DRAFT_NAME).exists()):
                _discard(drafts)
        raise


def _finish(folder: Path, terms: Terms, ledger: Ledger | None) -> None:
    if ledger:
        protect = terms.protect if isinstance(terms, SplitTerms) else "tie"
        ledger.spend_once(terms.id, f"study of {terms.statistic}", terms.cost, protect)
    drafts = folder / _DRAFTS
    if (drafts / INVITATIONS).exists():
        (drafts / INVITATIONS).replace(folder / INVITATIONS)
        flush_names(folder)
    (drafts / _DRAFT_NAME).replace(folder / FILE_NAME)  # last: now the study is whole
    flush_names(folder)
    shutil.rmtree(drafts, ignore_errors=True)


def _discard(drafts: Path) -> None:
    (drafts / _DRAFT_NAME).unlink(missing_ok=True)  # first, or a part could pass for the whole
    shutil.rmtree(drafts)


def _alike(first: Terms, second: Terms) -> bool:
    """Are they equal, but for what is drawn anew each time: the id and the collector's key?"""
    if isinstance(first, SplitTerms) and isinstance(second, SplitTerms):
        first = replace(first, servers=second.servers[:1] + first.servers[1:])
    return replace(first, id=second.id) == second
