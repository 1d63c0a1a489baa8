"""Match labels to the roster, and refuse those that may not be the one person they seem."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice, product, repeat
from unicodedata import normalize

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import folded, is_value
from hushgraph.roster import Roster

_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "(null)", "\\N", "?"}
_MISSING |= {"None", "none", "-", ".", "missing", "unknown", "Unknown", "nobody", "Nobody"}
_SENTINELS = {"-1", "-9", "-99", "-999"}
_ROUNDED = re.compile(r"\d+\.0+|\d([.,]\d+)?[eE]\+\d\d?")
_NO_PERSON = {
    r"^\d([.,]\d+)?[eE]\+\d+$": "is an id in scientific notation. Export the ids as text",
    r'^\{"ImportId| .*\?$': "belongs to a further header row, as from Qualtrics. Delete those rows",
    r"^(\[|\{['\w]|c\().*[\]})]$": "is a list in a program's notation. Write a;b, with --split",
    r"^[#%] ": "may begin a comment. Delete the line, or give a roster",
    r"^(Grand )?[Tt]otals?:?$": "may be a row of totals. Delete it, or give a roster",
}
_PUNCTUATION = str.maketrans(dict.fromkeys('!"#$%&()*,/:;<=>?[\\]^`{|}~\t\r\n', " "))
_GAPS = bytes(code in b"\0 .'-" for code in range(256))
_LIST = re.compile(r"(?<!&amp);|[\t\r\n]|\w@\w.*[\s@]|\s\S+@\w")
_SPLIT = "Give --split with the mark between the names (split= in Python)"


def find_labels(roster: Roster, labels: Sequence[Hashable]) -> Ints:
    """Each label's index, or -1. An e-mail address also finds the same one in another case."""
    indices = roster.find(labels)
    missed = np.flatnonzero(indices < 0).tolist() if roster.has_addresses else []
    texts = list(map(str, map(labels.__getitem__, missed)))
    if missed and any(text != text.lower() for text in map("".join, (texts, roster.texts))):
        lowered: dict[str, int] = {}
        for index, text in enumerate(map(str.lower, roster.texts)):
            lowered[text] = -1 if text in lowered or "@" not in text else index
        indices[missed] = list(map(lowered.get, map(str.lower, texts), repeat(-1)))
    return indices


def find_hidden_member(roster: Roster, strangers: list[str]) -> tuple[int, str] | None:
    """The first of these labels that holds a member, among other words or spelled otherwise.

    Gives its index, and what to tell the user.
    """
    given = _joined(roster.texts), _joined(strangers)
    known, text = map(_loose, given)
    if (known, text) == given and " " not in text:
        return None
    names, labels = known.split("\0")[1:-1], text.split("\0")[1:-1]
    members = set(filter(None, names))
    if not members.isdisjoint(labels):
        index = next(index for index, label in enumerate(labels) if label in members)
        near = roster.texts[names.index(labels[index])]
        return index, f"The roster has {near[:80]!a}. Use one spelling in both files"
    sizes = np.flatnonzero(np.bincount(_word_counts(known))).tolist()
    for index in np.flatnonzero(_word_counts(text) > sizes[0]).tolist():
        parts = labels[index].split(" ")
        runs = (" ".join(parts[i : i + n]) for n in sizes for i in range(len(parts) - n + 1))
        for run in members.intersection(runs):
            held = roster.texts[names.index(run)]
            fix = f"{_SPLIT}, or correct the cell"
            if "@" in labels[index] and not roster.has_addresses:
                fix = "Name the roster's column of addresses with --label-column"
            return index, f"It holds {held[:80]!r}, who is. {fix}"
    return None


def _joined(labels: Sequence[str]) -> str:
    """Labels as one text, with a zero byte around each. A million are then treated at once."""
    text = "\0" + "\0".join(labels) + "\0"
    has_zeros = text.count("\0") > max(len(labels), 1) + 1
    return _joined([label.replace("\0", " ") for label in labels]) if has_zeros else text


def _word_counts(joined: str) -> Ints:
    gaps = joined.encode(errors="replace").translate(None, bytes(range(1, 256)).replace(b" ", b""))
    return np.diff(np.flatnonzero(np.frombuffer(gaps, np.uint8) == 0))


def _loose(text: str) -> str:
    """Joined labels' words, as they would be whatever an editor, spreadsheet or encoding did."""
    if not text.isascii():
        text = re.sub(r"(?<=[A-Za-z])(?=[À-ɏ])[^\0-\x7f\s]+", "_", normalize("NFC", text))
        text = re.sub(r"[^\w\0-\x7f]", " ", folded(text))
    text = text.lower().translate(_PUNCTUATION)
    if "+" in text or re.search(r"\.0+[\0 ]", text):
        text = re.sub(rf"(?<=[\0 ])({_ROUNDED.pattern})(?=[\0 ])", lambda m: _plainest(m[0]), text)
        text = re.sub(r"(?<!\de)\+", " ", text)
    gaps = np.frombuffer(text.encode(errors="replace").translate(_GAPS), bool)
    if (gaps[1:] & gaps[:-1]).any():
        text = re.sub(r"[ .'-]{2,}", lambda run: " " if " " in run[0] else run[0], text)
        text = "\0".join(label.strip(" .'-") for label in text.split("\0"))
    return re.sub(r"0(?<=[\0 ]0)0*(?=\d)", "", text)


def _plainest(text: str) -> str:
    """A label without what editors and spreadsheets add unasked: 7.0, or a no-break space."""
    if _ROUNDED.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize():f}"
    return re.sub("[\u200b\ufeff]", "", normalize("NFKC", text))


def check_lookalikes(labels: Sequence[Hashable], any_case: bool) -> None:
    """Without a roster, refuse one person under two spellings, whose ties would count twice.

    A final full stop tells nobody apart. Letter case does, except in addresses or with `any_case`.
    """
    texts = [] if isinstance(labels, range) else list(map(str, labels))
    joined = "\0".join([*texts, ""])
    cased = (any_case or "@" in joined) and joined.lower() != joined
    if joined.isascii() and not (cased or "+" in joined or re.search(r"\.0*\0", joined)):
        return
    spellings: dict[str, str] = {}
    for text in texts:
        key = text if text.isascii() and not text[-1:].isdigit() else _plainest(text)
        key = (key.lower() if any_case or "@" in key else key).removesuffix(".")
        if (other := spellings.setdefault(key, text)) != text:
            raise InputError(
                f"The labels {other[:80]!a} and {text[:80]!a} look the same but are spelled "
                "differently. Use one spelling, or give a roster."
            )


def check_unlisted_labels(labels: list[str], senders: Ints, bare_na: bool, split: bool) -> None:
    """Without a roster, refuse a cell of a table that may be no person, or several."""
    joined = _joined(labels)
    marks = sorted(_MISSING.union(_SENTINELS).intersection(labels))
    notes = [label for label in _holding(labels, joined, "#%") if label[0] in "#%"]
    rest = (label for label in labels if label not in marks and label[0] not in "#%")
    among_ids = bool(marks or notes) and {*map(is_value, islice(rest, 200))} == {True}
    for mark in marks + notes * among_ids:
        certain = (among_ids and mark not in _SENTINELS) or (bare_na and mark == "NA")
        if certain or labels.index(mark) not in senders:
            raise InputError(
                f"{mark[:80]!r} may mark a missing value or a note, and not a person. Empty those "
                "cells, or give a roster with --drop-unknown."
            )
    for label, pattern in product(_holding(labels, joined, [*'?"+[{#%', "(", "otal"]), _NO_PERSON):
        if re.search(pattern, label[:1000]):
            raise InputError(f"The label {label[:80]!r} {_NO_PERSON[pattern]}.")
    for label in () if split else _find_lists(labels, joined, senders):
        raise InputError(
            f"The cell {label[:80]!r} may name several people. {_SPLIT}. If it is one person, give "
            "a roster, or --split with a mark that no cell has."
        )


def _find_lists(labels: list[str], joined: str, senders: Ints) -> Iterator[str]:
    """The cells that hold other labels or a sure mark, or are far wordier than the senders'."""
    sizes = _word_counts(joined) if " " in joined else [1]
    marked = _holding(labels, joined, ";\t\n|,/&+\xa0" + " " * bool(np.ptp(sizes)))
    people = set(labels if marked else ())
    for label in (label[:1000] for label in marked):
        by_mark = re.split(r"\s*[,|/&]\s*", label)
        by_word = re.split(r"(?:[\s/&+]|\band\b)+", label)
        listed = by_mark[1:] and people.intersection(by_mark)
        if listed or (by_word[1:] and people.issuperset(by_word)) or _LIST.search(label):
            yield label
    if np.ptp(sizes) and len(own := np.take(sizes, senders[senders >= 0])):
        long = [labels[x] for x in np.flatnonzero((sizes > own.max()) & (sizes >= 2 * own.min()))]
        longest = max(long, key=lambda label: label.count(" "), default="")
        # One long name, or a few among many, is no sign of lists.
        if 10 * len(long) >= len(labels) and (long[1:] or re.search(", | and | & ", longest)):
            yield longest


def _holding(labels: list[str], joined: str, marks: Iterable[str]) -> list[str]:
    """Some of the labels that hold each of these marks."""
    found = ((label for label in labels if mark in label) for mark in marks if mark in joined)
    return [label for some in found for label in islice(some, 1000)]
