"""Break our own mechanisms, and see the quick audit's cases refute them.

The same cases pass unbroken in test_quick_audit.py. The runs are seeded. Every claim here is false,
so there can be no false alarm, and a failure means that the auditor has lost power.
"""

from types import SimpleNamespace

import numpy as np
import pytest
from graphs import contacts_of, noisy_bits

import hushgraph as hg
from hushgraph.auditing.cases import QUICK_TRIALS, SMALL_DELTA
from hushgraph.auditing.neighbours import lone_tie
from hushgraph.auditing.outputs import unpacked
from hushgraph.auditing.registry import CASES, release
from hushgraph.mechanisms.cuts import hashed, jl, pairs, projecting
from hushgraph.privacy import units
from hushgraph.privacy.composition import Coefficient
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise

pytestmark = pytest.mark.statistical

NAMED = {case.name: case for case in CASES}


def caught(name, trials=QUICK_TRIALS):
    found = NAMED[name].audit(trials, seed=0, confidence=1 - 0.01 / len(CASES))
    print(f"{name} claims {NAMED[name].epsilon:g}; {found}")
    assert found.refutes(NAMED[name].epsilon)
    return found


def numpy_generator(source):
    return np.random.default_rng(source.words(2))


def test_half_the_laplace_noise(monkeypatch):
    monkeypatch.setattr(units, "DiscreteLaplace", lambda scale: DiscreteLaplace(scale / 2))
    caught("group_table")


def test_half_the_gaussian_noise(monkeypatch):
    monkeypatch.setattr(pairs, "DiscreteGaussian", lambda variance: DiscreteGaussian(variance / 4))
    caught("release_cuts/gaussian")


def test_half_the_noise_in_round_two(monkeypatch):
    release = SmoothNoise.release

    def halved(self, values, bounds, source):
        return (values + release(self, values, bounds, source)) / 2

    monkeypatch.setattr(SmoothNoise, "release", halved)
    caught("triangles/two-rounds/told-clique", 2000)


def test_both_endpoints_report_a_pair():
    noise = hg.InsecureSeed(0)

    def reports(graph):
        orders = graph.roster.positions, graph.size - 1 - graph.roster.positions
        noisy = [noisy_bits(contacts_of(graph, order), noise.next_stream()) for order in orders]
        return [unpacked(each.bands[0].words[:, 0]) for each in noisy]

    found = hg.audit(reports, *NAMED["triangles/one-round/reports"].pair, 3000)
    print(found)
    assert found.refutes(1)
    assert found.kind == "combination"


def test_noise_scaled_to_the_plain_local_sensitivity(monkeypatch):
    def release(self, values, bounds, source):
        noise = numpy_generator(source).laplace(0, bounds / float(self.epsilon))
        return np.round((values + noise) * 4096) / 4096

    monkeypatch.setattr(SmoothNoise, "release", release)
    caught("triangles/central/first-wedge")


def test_a_standard_error_made_from_true_values(monkeypatch):
    def silent(scale):
        return SimpleNamespace(scale=scale, sample=lambda count, source: np.zeros(count, int))

    monkeypatch.setattr(units, "DiscreteLaplace", silent)
    assert "std_error" in caught("triangles/central/first-wedge").test


def test_a_size_that_depends_on_the_true_edge_count(monkeypatch):
    draw, bucket_count, seen = hashed._draw, hashed._bucket_count, {}

    def remembering(*arguments):
        seen["ties"] = next(a for a in arguments if isinstance(a, hg.Graph)).edge_count
        return draw(*arguments)

    monkeypatch.setattr(hashed, "_draw", remembering)
    monkeypatch.setattr(
        hashed,
        "_bucket_count",
        lambda size, ties, **kind: bucket_count(size, seen.get("ties", ties), **kind),
    )
    caught("release_cuts/hashed-rr/size")


def test_float_noise_added_to_an_integer(monkeypatch):
    def sample(self, count, source):
        return numpy_generator(source).laplace(0, float(self.scale), count)

    monkeypatch.setattr(DiscreteLaplace, "sample", sample)
    assert caught("group_table").kind == "low bits"


def test_projecting_with_no_overlay(monkeypatch):
    silent = SimpleNamespace(sample=lambda count, source: np.zeros(count, np.int32))
    monkeypatch.setattr(projecting, "in_bulk", lambda noise: silent)
    caught("release_cuts/jl")


def test_sparsifying_once_and_then_projecting(monkeypatch):
    def sampled_once(graph, coefficient, max_weight, source):
        kept = numpy_generator(source).random(graph.edge_count) < coefficient.rate
        reweighted = Coefficient(jl.ALWAYS.rate, round(coefficient.rate**-0.5))
        return projecting.Ties.of(graph, reweighted, max_weight, source, kept)

    monkeypatch.setattr(jl, "Ties", SimpleNamespace(of=sampled_once))
    # One run in 16 keeps the tie, and so these runs can refute only a smaller claim than ours.
    case = release("jl-fast", lone_tie(), delta=SMALL_DELTA, rows=64, rate=1 / 16)
    monkeypatch.setitem(NAMED, case.name, case)
    caught(case.name, 6000)


def test_two_releases_that_share_a_noise_stream(monkeypatch):
    streams = (each for key in range(10**6) for each in [str(key).encode()] * 2)
    monkeypatch.setattr(hg.InsecureSeed, "next_stream", lambda self: Randomness(next(streams)))
    caught("group_table/twice")


def test_unseeded_releases_share_no_stream():
    """The true loss is 1, so a false alarm at 2 is less likely than 10⁻¹²."""
    case = NAMED["group_table/twice"]
    assert not hg.audit(lambda graph: case.observe(graph, None), *case.pair, 500).refutes(2)
