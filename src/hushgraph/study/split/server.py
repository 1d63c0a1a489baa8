"""One run of the protocol, as each of the three servers makes it."""

from __future__ import annotations

import time

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels import modular
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.split.channel import Relay, SecureChannel
from hushgraph.study.split.counting import count, valid_rows
from hushgraph.study.split.figures import draw_noise
from hushgraph.study.split.inputs import Inputs
from hushgraph.study.split.journal import Journal
from hushgraph.study.split.keys import PrivateKey
from hushgraph.study.split.reports import SEED_BYTES, read_shares, unseal_seeds
from hushgraph.study.split.shares import Channel, Party, Stopped, from_bytes, others, to_bytes
from hushgraph.study.split.terms import COLLECTOR, HELPERS, SplitTerms
from hushgraph.system.memory import require_memory

_DRAW_SECONDS = 0.02


def require_room(terms: SplitTerms, server: int) -> None:
    """Refuse a study that this machine can't compute. The collector also holds what it relays."""
    require_memory(
        "A study with helpers",
        terms.size,
        lambda people: (
            (180 if server == COLLECTOR else 120) * people * (people + terms.max_contacts)
        ),
        "Use a larger machine.",
    )


def run(
    inputs: Inputs, key: PrivateKey, journal: Journal, relay: Relay, source: Randomness
) -> bytes:
    """Compute with the other two, and store the result.

    It holds, as elements: how many reports there were, how many counted, and the noisy figures.

    Privacy
    -------
    See docs/helper-protocol.md. Nothing that depends on an honest row is opened before `verify`.
    """
    terms, server = inputs.terms, inputs.terms.keys.index(key.public)
    figures = terms.figures
    due = time.monotonic() + _DRAW_SECONDS  # so that the hello's time says nothing of the noise
    drawn = draw_noise(figures, source) * (server != COLLECTOR)
    time.sleep(max(due - time.monotonic(), 0))
    noise = journal.begin(terms, inputs.digest, to_bytes(modular.from_signed(drawn)))
    # The collector has no noise to lose, and runs again for helpers that were cut off at the end.
    if noise is None and server != COLLECTOR:
        raise Stopped("The study has its result, and none is run twice.")
    party = Party(SecureChannel(relay, server, key, terms.keys, inputs.digest))

    positions, rows = _readable_rows(inputs, key, party.channel)
    rows = party.tag(rows)
    valid = valid_rows(party, rows, terms.max_contacts)
    present = positions[valid]
    groups = np.array(inputs.groups.numbers or [0] * terms.size)[present]
    named = np.stack([half[np.ix_(valid, present)] for half in rows])
    exact = count(party, named, figures, groups, terms.groups)
    noisy = modular.add(exact, party.share_sum(from_bytes(noise or bytes(drawn.nbytes))))
    party.verify()
    journal.settle(terms, present.astype("<u4").tobytes())
    counts = modular.from_signed([len(inputs.reports), len(present)])
    return journal.finish(terms, to_bytes(np.concatenate([counts, party.open(noisy)])))


def _readable_rows(inputs: Inputs, key: PrivateKey, channel: Channel) -> tuple[Ints, Words]:
    """The positions whose reports all three say they can read, and our shares of their rows."""
    positions = np.array(sorted(inputs.reports), dtype=np.int64)
    seeds = _seeds(inputs, positions.tolist(), key, channel)
    reports = [inputs.reports[position] for position in positions.tolist()]
    rows, readable = read_shares(inputs.terms, reports, channel.server, seeds)
    peers = others(channel.server)
    told = channel.exchange(
        dict.fromkeys(peers, readable.tobytes()), dict.fromkeys(peers, len(rows))
    )
    for theirs in told.values():
        readable &= np.frombuffer(theirs, np.uint8) != 0
    channel.witness(readable.tobytes())
    return positions[readable], rows[readable]


def _seeds(
    inputs: Inputs, positions: list[int], key: PrivateKey, channel: Channel
) -> list[dict[int, bytes]]:
    """Our two seeds of each report. Each helper passes to the collector the one only it has."""
    if (server := channel.server) == COLLECTOR:
        passed = channel.exchange({}, dict.fromkeys(HELPERS, SEED_BYTES * len(positions)))
        return [
            {3 - helper: passed[helper][start : start + SEED_BYTES] for helper in HELPERS}
            for start in range(0, SEED_BYTES * len(positions), SEED_BYTES)
        ]
    seeds = [unseal_seeds(inputs.terms, at, inputs.reports[at], server, key) for at in positions]
    channel.exchange({COLLECTOR: b"".join(own[3 - server] for own in seeds)}, {})
    return seeds
