"""The vectors of docs/wire-format.md, against the code and against that page's own formulas."""

import hashlib
import itertools
import json
import re
import struct
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from studies import terms_for

from hushgraph.mechanisms.triangles.client import EARLIER_END_SHARE
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.roster import Roster
from hushgraph.study.protocols import protocol_for
from hushgraph.study.terms import Terms, encode_labels

PAGE = (Path(__file__).parents[2] / "docs" / "wire-format.md").read_text(encoding="utf-8")
VECTORS = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])


def protocol_with(terms):
    return protocol_for(Terms.from_dict(terms_for(b"", **terms)))


def plan_of(protocol):
    return protocol.protocol.rounds[1][0].parameters


def test_the_roster():
    vector = VECTORS["roster"]
    roster = Roster(vector["labels"])
    assert encode_labels(roster.texts).hex() == vector["bytes"]
    assert hashlib.sha256(encode_labels(roster.texts)).hexdigest() == vector["sha256"]
    assert roster.positions.tolist() == vector["positions"]


@pytest.mark.parametrize("vector", VECTORS["parameters"])
def test_the_parameters(vector):
    protocol = protocol_with(vector["terms"])
    plan, position = plan_of(protocol), vector["p"]
    shares = plan.bits_epsilon, plan.epsilon * EARLIER_END_SHARE, plan.load_epsilon
    assert [*shares, plan.count_noise.epsilon] == list(map(Fraction, vector["ε₁, εd, εl, εc"]))
    assert plan.response.flip_probability * 2**64 == int(vector["q·2⁶⁴"])
    assert round(plan.largest_term, 6) == vector["b"]
    assert plan.strides(np.array([position])) == vector["K"]
    assert protocol.broadcast_size(2, position) == vector["briefing bytes"]


@pytest.mark.parametrize("vector", VECTORS["reports"])
def test_the_reports(vector, monkeypatch):
    secrets = []
    monkeypatch.setattr(RandomizedResponse, "flips", lambda _, n, __: np.zeros(n, np.uint64))
    monkeypatch.setattr(DiscreteLaplace, "sample", lambda _, n, __: np.zeros(n, np.int64))
    monkeypatch.setattr(SmoothNoise, "release", lambda _, f, L, __: secrets.extend([*f, *L]) or f)
    protocol, position = protocol_with(vector["terms"]), vector["p"]
    tied = np.isin(np.arange(protocol.size), vector["contacts"])
    briefing = bytes.fromhex("".join(vector["briefing"]))
    assert len(briefing) == protocol.broadcast_size(2, position)
    first = protocol.randomize(1, position, tied, b"", Randomness.fresh())
    second = protocol.randomize(2, position, tied, briefing, Randomness.fresh())
    assert first.hex() == vector["round 1"]
    assert secrets == pytest.approx([vector["f"], vector["L"]], abs=1e-6)
    step = plan_of(protocol).largest_term * vector["K"]
    assert struct.unpack_from("<d", second)[0] == pytest.approx(step * vector["f"], abs=1e-5)
    assert second[8:].hex() == vector["round 2, after the count"]


@pytest.mark.parametrize("vector", VECTORS["reports"])
def test_the_page_alone_gives_the_same_value_and_bound(vector):
    p, stride, briefing = vector["p"], vector["K"], bytes.fromhex("".join(vector["briefing"]))
    q = float(plan_of(protocol_with(vector["terms"])).response.flip_probability)
    offset, sample = int.from_bytes(briefing[:4], "little") % stride, iter(briefing[4 + p :])
    y = np.zeros((p, p))
    for row in range(p):
        for group in range((row + 7) // 8):
            if (group + row // 8) % stride == offset:
                byte = next(sample)
                for k in range(8 * group, min(8 * group + 8, row)):
                    y[row, k] = y[k, row] = ((byte >> k % 8 & 1) - q) / (1 - q)
    present = [k for k in range(p) if briefing[4 + k]]
    own = [j for j in vector["contacts"] if j in present]
    value = sum(y[pair] for pair in itertools.combinations(own, 2))
    bound = max(abs(y[own, k].sum()) for k in present)
    assert [value, bound] == pytest.approx([vector["f"], vector["L"]], abs=1e-6)


@pytest.mark.parametrize("vector", VECTORS["one round"])
def test_the_reports_of_one_round(vector, monkeypatch):
    flips = sum(1 << bit for bit in vector["flips"])
    monkeypatch.setattr(RandomizedResponse, "flips", lambda _, n, __: np.full(n, flips, np.uint64))
    monkeypatch.setattr(DiscreteLaplace, "sample", lambda *_: np.array(vector["noise"]))
    protocol, briefing = protocol_with(vector["terms"]), bytes.fromhex(vector["briefing"])
    tied = np.isin(np.arange(protocol.size), vector["contacts"])
    assert len(briefing) == protocol.broadcast_size(1, vector["p"])
    report = protocol.randomize(1, vector["p"], tied, briefing, Randomness.fresh())
    assert report.hex() == vector["report"]


def test_the_page_alone_gives_the_same_report_of_cycles(monkeypatch):
    secrets, generator, size, p = [], np.random.default_rng(0), 21, 17
    monkeypatch.setattr(SmoothNoise, "release", lambda _, f, L, __: secrets.extend([*f, *L]) or f)
    protocol = protocol_with({"statistic": "four_cycles", "size": size, "roster_bytes": 50})
    briefing, tied = generator.bytes(protocol.broadcast_size(2, p)), generator.random(size) < 0.7
    report = struct.unpack("<dd", protocol.randomize(2, p, tied, briefing, None))

    bits = iter(np.unpackbits(np.frombuffer(briefing, np.uint8), bitorder="little"))
    marks, *rows = ([next(bits) for _ in range(-(-n // 8) * 8)] for n in [size, *range(size)])
    present = [k for k in range(size) if marks[k] or k == p]
    q = float(RandomizedResponse.at(Fraction(3, 5)).flip_probability)

    def y(j, k):
        return (rows[max(j, k)][min(j, k)] - q) / (1 - 2 * q)

    w = np.zeros((size, size))
    for j, k in itertools.permutations(present, 2):
        middles = set(present) - {j, k}
        w[j, k] = sum(y(j, at) * y(k, at) / (1 if at < max(j, k) else 2) for at in middles) - 0.5
    own, unit = [j for j in present if j < p and tied[j]], np.abs(w).max()
    value, bound = w[own][:, own].sum() / 2, np.abs(w[own, :p].sum(axis=0)).max()
    assert report == pytest.approx((value, unit), abs=1e-3)
    assert secrets == pytest.approx([value / unit, bound / unit], abs=1e-4)


@pytest.mark.parametrize(("statistic", "rounds"), [("core_numbers", 2), ("densest_subgraph", 4)])
def test_the_page_gives_the_scale_of_each_round(statistic, rounds):
    rows = re.findall(r"(?m)^\| [1-4] \|.*\| ?(\S*) \| (\S+) \|$", PAGE)
    stated = [row[statistic == "densest_subgraph"].split("/") for row in rows[:rounds]]
    terms = {"statistic": statistic, "rounds": rounds, "size": 12, "roster_bytes": 26}
    scales = [part.noise.scale for (part,) in protocol_with(terms).protocol.rounds]
    assert scales == [Fraction(ends) / Fraction(share) for ends, share in stated]
