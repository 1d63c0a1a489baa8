"""Sensitivities, noise and intervals."""

import importlib
import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from trios import Trio, exact_figures, inputs_of, split_terms, survey

from hushgraph.kernels.modular import PRIME
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.samplers import DiscreteLaplace, two_draws_half_width
from hushgraph.study.split.figures import draw_noise, plan_figures, sensitivities
from hushgraph.study.split.inputs import Groups
from hushgraph.study.split.rehearsal import exact_numbers
from hushgraph.study.split.results import survey_of
from hushgraph.study.split.shares import uniform


@pytest.mark.parametrize("most", [2, 3])
def test_no_neighbour_moves_a_figure_past_its_sensitivity(most):
    """All graphs of mutual ties on five people. One-sided names move only the nominations."""
    pairs, members = list(itertools.combinations(range(5), 2)), np.array([0, 1, 1, 2, 2])
    graphs, figures = [], []
    for bits in itertools.product([0, 1], repeat=len(pairs)):
        named = np.zeros((5, 5), dtype=int)
        named[tuple(np.transpose(pairs))] = bits
        if (named + named.T).sum(axis=1).max() <= most:
            graphs.append(bits)
            figures.append(exact_figures(named + named.T, members))
    differ = np.array(graphs)[:, None] != np.array(graphs)
    without = [[person not in pair for pair in pairs] for person in range(5)]
    neighbours = {
        "tie": differ.sum(axis=2) == 1,
        "person": np.any([~differ[:, :, others].any(axis=2) for others in without], axis=0),
    }
    for protect, are_neighbours in neighbours.items():
        for name, bound in sensitivities(protect, most).items():
            values = np.array([each[name] for each in figures])
            worst = np.abs(values[:, None] - values).sum(axis=2)[are_neighbours].max()
            is_reached = (protect, name, most) != ("person", "mutual_table", 3)  # it takes 7 people
            assert worst == bound if is_reached else worst <= bound, (protect, name)


@pytest.mark.parametrize("protect", ["tie", "person"])
@pytest.mark.parametrize(
    ("statistic", "groups"), [("triangles", 0), ("summary", 0), ("summary", 3)]
)
def test_the_parts_of_epsilon_add_up(statistic, groups, protect):
    figures = plan_figures(statistic, Fraction(3, 10), protect, 7, groups)
    moves = sensitivities(protect, 7)
    assert sum(moves[name] / figures[name].noise.scale for name in figures) == Fraction(3, 10)


def test_the_servers_open_what_a_rehearsal_gives_with_both_helpers_noise(tmp_path):
    named, members = survey(15, 6), np.arange(15) % 3
    groups = Groups(["a", "b", "c"], members.tolist())
    inputs = inputs_of(named, 6, groups, statistic="summary", epsilon="1/10")
    seed, figures = InsecureSeed(0), inputs.terms.figures
    _, first, second = (draw_noise(figures, seed.next_stream()) for _ in range(3))
    exact = exact_numbers(figures, csr_array(named.astype(float)), members, 3)
    assert Trio(tmp_path).run(inputs)[0][2:] == (exact + first + second).tolist()


@pytest.mark.statistical
@pytest.mark.parametrize(("most", "epsilon"), [(10, 1), (1045, 1), (3, 4)])
def test_the_triangles_error_is_as_stated_and_has_no_bias(most, epsilon):
    """Each bound is over 4.5 standard errors away, so a false alarm is rarer than 1 in 10⁴."""
    terms = split_terms(3, most, epsilon=str(epsilon))
    noise, stated = terms.figures["triangles"].noise, survey_of(terms, [], [0]).figures["triangles"]
    errors = noise.sample(200_000, InsecureSeed(0).next_stream()).reshape(2, -1).sum(axis=0)
    assert math.sqrt(np.mean(errors**2)) == pytest.approx(stated.std_error, rel=0.02)
    assert stated.std_error <= 2 * (most - 1) / epsilon
    assert abs(errors.mean()) < 0.015 * stated.std_error


@pytest.mark.parametrize("scale", [Fraction(1, 10**9), Fraction(1, 2), Fraction(9)])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_an_interval_is_the_shortest_that_covers(scale, level):
    one = np.exp(-np.abs(np.arange(-500, 501)) / float(scale))
    both = np.convolve(one, one) / one.sum() ** 2
    least = next(k for k in range(500) if both[1000 - k : 1001 + k].sum() >= level)
    assert two_draws_half_width(DiscreteLaplace(scale), level) == least


def test_a_word_that_equals_the_prime_is_skipped():
    words = iter([5, 2**64 - 1, PRIME, 2**61 + 6, 7])

    class Source:
        def words(self, count):
            return np.uint64(list(itertools.islice(words, count)))

    assert uniform(Source(), 3).tolist() == [5, 6, 7]


def test_mpyc_counts_the_same_triangles(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    named = survey(30, 8)
    theirs = importlib.import_module("mpyc_triangles").mpyc_count(named, tmp_path)["triangles"]
    assert Trio(tmp_path).run(inputs_of(named, 8))[0][2] == theirs > 0
