"""Studies with helpers for the tests: three servers on threads, with no network."""

import itertools
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
from studies import roster_of, terms_for

from hushgraph.kernels.modular import to_signed
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.study.split import journal, server
from hushgraph.study.split.channel import RunOver
from hushgraph.study.split.inputs import Groups, Inputs
from hushgraph.study.split.keys import PrivateKey
from hushgraph.study.split.reports import row_of, seal_row
from hushgraph.study.split.shares import Stopped, from_bytes
from hushgraph.study.split.switchboard import DirectRelay, Switchboard
from hushgraph.study.split.terms import SplitTerms
from hushgraph.system.database import FileKind

KEYS = [PrivateKey(bytes([server]) * 32) for server in range(3)]
HUGE = str(10**12)


class _Unflushed(FileKind):
    """No process dies here, so nothing need wait for the disk."""

    def connect(self, path):
        database = sqlite3.connect(path, isolation_level=None)
        database.execute("PRAGMA synchronous = OFF")
        return database


_FILE = _Unflushed("journal", b"test", 1, journal.SCHEMA)


def split_terms(size, max_contacts, **changes):
    servers = [str(key.public) for key in KEYS]
    own = {"rounds": 1, "epsilon": HUGE, "protect": "tie", "servers": servers}
    return SplitTerms.from_dict(
        terms_for(roster_of(range(size)), max_contacts=max_contacts, **own | changes)
    )


def survey(size, max_contacts, seed=0):
    """Who names whom. People name those near them, so that there are triangles."""
    random = np.random.default_rng(seed)
    named = np.zeros((size, size), dtype=bool)
    reach = max_contacts // 2
    steps = [step for step in range(-reach, reach + 1) if step]
    for person, row in enumerate(named):
        count = random.integers(max_contacts - 1, max_contacts + 1)
        row[(person + random.choice(steps, count, replace=False)) % size] = True
    return named


def exact_figures(named, members=None):
    """Every figure, by the plain formulas."""
    named = named.astype(int) * (1 - np.eye(len(named), dtype=int))
    mutual = named * named.T
    degrees = mutual.sum(axis=1)
    figures = {
        "triangles": [np.trace(mutual @ mutual @ mutual) // 6],
        "stars": [(degrees * (degrees - 1)).sum() // 2],
        "mutual_ties": [mutual.sum() // 2],
        "nominations": [named.sum()],
    }
    if members is not None:
        one_hot, groups = np.eye(3, dtype=int)[members], range(3)
        both_ways = one_hot.T @ mutual @ one_hot
        pairs = itertools.combinations_with_replacement(groups, 2)
        figures["mutual_table"] = [both_ways[a, b] // (1 + (a == b)) for a, b in pairs]
        figures["nominations_table"] = (one_hot.T @ named @ one_hot).ravel()
    return {name: list(map(int, values)) for name, values in figures.items()}


def reports_of(terms, named, seed=0):
    source = InsecureSeed(seed).next_stream()
    return {
        position: seal_row(terms, position, row_of(row, terms.max_contacts), source)
        for position, row in enumerate(named)
    }


def inputs_of(named, max_contacts, groups=Groups(), **changes):  # noqa: B008
    terms = split_terms(
        len(named), max_contacts, **changes | ({"groups": 3} if groups.names else {})
    )
    return Inputs(terms, groups, reports_of(terms, named))


class Trio:
    """Three servers, whose journals last from one run to the next."""

    def __init__(self, folder, max_epsilon=10**13, seed=0):
        folder.mkdir(exist_ok=True)
        self.paths = [folder / f"{at}.db" for at in range(3)]
        self.journals = [journal.Journal(_FILE, path, Fraction(max_epsilon)) for path in self.paths]
        self._seed = InsecureSeed(seed)
        for at in range(3):
            self.forget(at)

    def forget(self, at):
        self.paths[at].unlink(missing_ok=True)
        with _FILE.opened(self.paths[at]) as database:
            database.executescript(journal.SCHEMA)

    def run(self, inputs, relay=lambda relay: relay):
        """Each server's numbers, or what stopped it. ``inputs`` may be a list of three."""
        board = Switchboard()
        sources = [self._seed.next_stream() for _ in range(3)]

        def serve(at):
            own = inputs[at] if isinstance(inputs, list) else inputs
            line = relay(DirectRelay(board, at))
            try:
                result = server.run(own, KEYS[at], self.journals[at], line, sources[at])
                return numbers(result)
            except (Stopped, RunOver, ValueError) as error:
                board.close()
                return error
            except BaseException:
                board.close()
                raise

        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(serve, range(3)))


def numbers(result):

    return to_signed(from_bytes(result))
