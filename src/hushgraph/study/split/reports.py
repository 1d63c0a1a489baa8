"""A participant's report: its row under three masks, of which each server can lift two."""

from __future__ import annotations

import hashlib
import hmac
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from hushgraph.arrays import Bools, Words
from hushgraph.kernels import modular
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.split.keys import SEAL_BYTES, PrivateKey
from hushgraph.study.split.shares import SERVERS, from_bytes, others, share_of_sum, to_bytes
from hushgraph.study.split.terms import COLLECTOR, HELPERS, SplitTerms

SEED_BYTES = 32
_COMMITMENTS_BYTES = 3 * 32
_PART_BYTES = 2 * SEED_BYTES + SEAL_BYTES


@dataclass(frozen=True)
class SealedRows:
    """These reports as a participant and a collector use those of any study."""

    terms: SplitTerms

    @property
    def size(self) -> int:
        """The number of nodes."""
        return self.terms.size

    def report_size(self, round: int, position: int) -> int:
        """The length of a report."""
        return report_size(self.terms)

    def broadcast_size(self, round: int, position: int) -> int:
        """A participant downloads only the roster."""
        return 0

    def slow_seconds(self, round: int, position: int) -> float:
        """No report is slow to make."""
        return 0

    def randomize(
        self, round: int, position: int, tied: Bools, broadcast: bytes, source: Randomness
    ) -> bytes:
        """On the participant: make a report, from whether it names each position."""
        return seal_row(self.terms, position, row_of(tied, self.terms.max_contacts), source)

    def check(self, round: int, position: int, report: bytes) -> None:
        """The collector can refuse no bytes. It takes all three servers to check a row."""


def report_size(terms: SplitTerms) -> int:
    """The length of every report."""
    return _COMMITMENTS_BYTES + 8 * terms.row_length + 2 * _PART_BYTES


def row_of(tied: Bools, max_contacts: int) -> Words:
    """A bit for each position, and the slack that brings their sum to ``max_contacts``."""
    slack = np.arange(max_contacts) < max_contacts - np.count_nonzero(tied)
    return np.concatenate([tied, slack]).astype(np.uint64)


def seal_row(terms: SplitTerms, position: int, row: Words, source: Randomness) -> bytes:
    """Make a report.

    Privacy
    -------
    Each server lacks one seed, whose mask makes the row uniform. The sealed seeds open only with
    these terms, this position and this masked row, so nobody can probe the row by changing it.
    Nothing is sealed to the collector, whose key the device does not know: a helper could have put
    a second key of its own in its place.
    """
    seeds = [source.bytes(SEED_BYTES).tobytes() for _ in SERVERS]
    for seed in seeds:
        row = modular.subtract(row, _mask(seed, len(row)))
    public = b"".join(map(_commitment, seeds)) + to_bytes(row)
    return public + b"".join(
        terms.keys[helper].seal(
            seeds[COLLECTOR] + seeds[3 - helper], _context(terms, public, position, helper)
        )
        for helper in HELPERS
    )


def unseal_seeds(
    terms: SplitTerms, position: int, report: bytes, helper: int, key: PrivateKey
) -> dict[int, bytes]:
    """A helper's two seeds, by the server that lacks each. They are zeros if its part is bad."""
    public, parts = report[: -2 * _PART_BYTES], report[-2 * _PART_BYTES :]
    part = parts[:_PART_BYTES] if helper == 1 else parts[_PART_BYTES:]
    seeds = key.unseal(part, _context(terms, public, position, helper)) or bytes(2 * SEED_BYTES)
    return {COLLECTOR: seeds[:SEED_BYTES], 3 - helper: seeds[SEED_BYTES:]}


def read_shares(
    terms: SplitTerms, reports: Sequence[bytes], server: int, seeds: Sequence[Mapping[int, bytes]]
) -> tuple[Words, Bools]:
    """A server's shares of the reports' rows, and for which its seeds are the committed ones."""
    shape, readable = (len(reports), terms.row_length), np.ones(len(reports), dtype=bool)
    masks = {other: np.empty(shape, dtype=np.uint64) for other in others(server)}
    for row, (report, own) in enumerate(zip(reports, seeds, strict=True)):
        for other, seed in own.items():
            masks[other][row] = _mask(seed, terms.row_length)
            if _commitment(seed) != report[32 * other : 32 * other + 32]:
                readable[row] = False
    masked = b"".join(report[_COMMITMENTS_BYTES : -2 * _PART_BYTES] for report in reports)
    return modular.add(from_bytes(masked).reshape(shape), share_of_sum(server, masks)), readable


def _mask(seed: bytes, length: int, attempt: int = 0) -> Words:
    """Uniform elements. For so short a keystream, GCM starts ten times as fast as plain CTR."""
    cipher = AESGCM(hmac.digest(seed, b"mask", "sha256"))
    stream = cipher.encrypt(attempt.to_bytes(12, "little"), bytes(8 * length), None)
    mask = np.frombuffer(stream, "<u8", length) & np.uint64(modular.PRIME)
    return mask if mask.max() < modular.PRIME else _mask(seed, length, attempt + 1)


def _commitment(seed: bytes) -> bytes:
    return hmac.digest(seed, b"commitment", "sha256")


def _context(terms: SplitTerms, public: bytes, position: int, helper: int) -> bytes:
    place = struct.pack("<IB", position, helper)
    return b"hushgraph report" + terms.digest + hashlib.sha256(public).digest() + place
