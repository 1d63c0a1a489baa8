import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from cut_cases import Recorder, between, make, planted
from graphs import clique, empty

import hushgraph as hg
from hushgraph.mechanisms.cuts.methods import choose_method
from hushgraph.mechanisms.cuts.request import CutRequest
from hushgraph.results.releases import hashed


def laplace_rate(variance):
    return math.acosh(1 + 1 / variance)


@pytest.mark.parametrize("case", ["rr", "degrees-rr", "hashed-rr"])
@pytest.mark.parametrize("epsilon", [0.1, 1, 4])
def test_the_parts_of_epsilon_add_up_for_bits(case, epsilon):
    fields = make(case, 40, epsilon=epsilon)[0].parameters
    spent = math.log(1 / fields["flip_probability"] - 1)
    spent += 2 * laplace_rate(fields.get("degree_variance", math.inf))
    assert spent == pytest.approx(epsilon)


@pytest.mark.parametrize("method", ["laplace", "degrees-laplace", "hashed-laplace"])
@pytest.mark.parametrize("bound", [0.003, 1, 7.3, 1e6])
def test_the_parts_of_epsilon_add_up_for_weights(method, bound):
    fields = make(f"{method}, weighted", 40, max_weight=bound)[0].parameters
    rate = laplace_rate(fields["variance"]) + 2 * laplace_rate(
        fields.get("degree_variance", math.inf)
    )
    assert math.ceil(bound / fields["step"]) * rate == pytest.approx(1)


@pytest.mark.parametrize("case", ["rr", "hashed-rr", "gaussian", "laplace, weighted"])
def test_one_tie_moves_one_value_by_its_clipped_weight(case):
    heavy = replace(hg.Graph.from_pairs(70, [3], [66]), weights=np.array([1e9]))
    options = {"method": case.split(",")[0], "max_weight": 4 if "," in case else None}
    without, held = (
        hg.release_cuts(graph, epsilon=1, delta=1e-6, insecure_seed=hg.InsecureSeed(0), **options)
        for graph in (empty(70), heavy)
    )
    name = "buckets" if case == "hashed-rr" else "pairs"
    if case.endswith("rr"):
        assert np.bitwise_count(without.arrays[name] ^ held.arrays[name]).sum() == 1
    else:
        moved = np.abs(held.arrays[name] - without.arrays[name]).sum()
        assert moved * held.parameters["step"] == (options["max_weight"] or 1)


def test_the_answer_is_that_of_least_squares():
    release, _ = make("degrees-laplace, weighted", 12)
    high, low = np.tril_indices(12, -1)
    fields, nodes = release.parameters, np.arange(12)[:, None]
    design = np.vstack([np.eye(66), (nodes == low) | (nodes == high)])
    weights = np.repeat([1 / fields["variance"], 1 / fields["degree_variance"]], [66, 12])
    covariance = np.linalg.inv(design.T * weights @ design)
    seen = np.concatenate([release.arrays["pairs"], release.arrays["degrees"]])
    fitted = covariance @ design.T @ (weights * seen)
    for answer, pairs in [
        (release.cut(range(4)), (low < 4) & (high >= 4)),
        (release.cut(range(4), [9, 10, 11]), (low < 4) & (high >= 9)),
        (release.inside(range(5)), high < 5),
    ]:
        assert answer.value == pytest.approx(fields["step"] * fitted[pairs].sum())
        of_noise = pairs @ covariance @ pairs
        of_rounding = (answer.std_error / fields["step"]) ** 2 - of_noise
        assert 0 < of_rounding <= pairs.sum() / 4 + 1e-3


@pytest.mark.parametrize("case", ["rr", "degrees-rr", "laplace, weighted", "gaussian, weighted"])
def test_a_huge_epsilon_gives_the_truth_across_bands(case):
    release, matrix = make(case, 600, epsilon=500 if "gaussian" in case else 1e6)
    members = np.random.default_rng(0).choice(600, 150, replace=False)
    assert release.cut(members).value == pytest.approx(between(matrix, members), rel=0.01)
    assert release.inside(members).value == pytest.approx(
        between(matrix, members, members) / 2, rel=0.02
    )


@pytest.mark.parametrize("case", ["hashed-rr", "hashed-laplace, weighted"])
def test_the_transform_gives_what_lookups_do(case, monkeypatch):
    def answers(lookups):
        monkeypatch.setattr(hashed, "_LOOKUPS_A_BUCKET", lookups)
        release, _ = make(case, 200 if "rr" in case else 300)
        return release.cut(range(100)), release.cut([1, 2], [5]), release.inside(range(40))

    assert answers(0) == answers(10**9)


@pytest.mark.parametrize("case", ["hashed-rr", "hashed-laplace, weighted"])
@pytest.mark.parametrize("grouped", [300, 250])
def test_a_product_of_spectra_gives_the_table_that_lookups_do(case, grouped, monkeypatch):
    release, _ = make(case, 300)
    monkeypatch.setattr(hashed, "_PRODUCTS_A_TRANSFORM", 10**9)
    table = release.table({node: node % 7 for node in range(grouped)})
    for first, second, cell in table.cells():
        one, other = range(first, grouped, 7), range(second, grouped, 7)
        plain = release.inside(one) if first == second else release.cut(one, other)
        assert (cell.value, cell.std_error) == pytest.approx((plain.value, plain.std_error))


@pytest.mark.parametrize("size", [2_500, 8_000])
def test_the_default_beats_randomized_response(size):
    default, plain = (hg.release_cuts(empty(size), epsilon=1, method=m) for m in ("auto", "rr"))
    for members, gain in [(1, 4), (10, 3.6), (50, 2), (size // 2, 1 / 1.15)]:
        assert plain.cut(range(members)).std_error > gain * default.cut(range(members)).std_error


@pytest.mark.parametrize(
    ("size", "epsilon", "bound", "method"),
    [
        (1_000, 1, None, "degrees-rr"),
        (10, 1, None, "rr"),
        (1_000, 10, None, "rr"),
        (30_000, 1, None, "hashed-rr"),
        (1_000, 1, 5.0, "degrees-laplace"),
        (30_000, 1, 5.0, "hashed-laplace"),
    ],
)
def test_auto_chooses_from_public_values(size, epsilon, bound, method):

    assert choose_method(CutRequest(size, Fraction(epsilon), max_weight=bound)) == method


def test_weights_count_only_with_a_bound():
    graph, _ = planted(30, weighted=True)
    assert hg.release_cuts(graph, epsilon=1e6).inside(range(30)).value == pytest.approx(
        graph.edge_count
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gaussian"}, "needs a delta above 0"),
        ({"method": "gaussian", "delta": 1e-40}, "at least 1e-30"),
        ({"method": "magic"}, "no method 'magic'"),
        ({"method": "rr", "max_weight": 3}, "takes no weights"),
        ({"method": "laplace"}, "Give max_weight"),
        ({"max_weight": 0}, "max_weight must be"),
        ({"max_weight": math.nan}, "max_weight must be"),
        ({"max_weight": "5"}, "max_weight must be"),
        ({"rows": 10}, "rows is not an option"),
        ({"method": "jl"}, "needs a delta above 0"),
        ({"method": "jl", "delta": 1e-6, "rows": 0}, "rows must be"),
        ({"method": "jl", "delta": 1e-6, "rows": 2.5}, "rows must be"),
        ({"method": "jl", "delta": 1e-6, "rate": 0.5}, "use jl-fast, jl-sparsified"),
        ({"method": "jl", "delta": 1e-12, "epsilon": 1e-6}, "too small for a projection"),
        ({"method": "jl-fast", "delta": 1e-6, "rate": 0}, "rate must be"),
        ({"method": "jl-sparsified", "delta": 1e-6, "sparsifier": "once"}, "'local' or 'global'"),
        ({"method": "jl-published", "delta": 1e-6}, "no method"),
        ({"method": "mwem"}, "needs a workload"),
        ({"method": "mwem", "workload": [[0]], "rounds": 0}, "rounds must be"),
        ({"method": "exponential", "graph": empty(8)}, "up to 7 nodes"),
        ({"delta": 1}, "delta must be"),
        ({"epsilon": -1}, "epsilon must be"),
        ({"graph": empty(1)}, "2 nodes or more"),
        ({"graph": [(0, 1)]}, "as_graph"),
        ({"graph": hg.Graph.from_pairs(10**7, [0], [1]), "method": "rr"}, "GiB of memory"),
    ],
)
def test_bad_input_spends_nothing(options, message):
    ledger = Recorder()
    with pytest.raises(hg.InputError, match=message):
        hg.release_cuts(**{"graph": clique(5), "epsilon": 1, "ledger": ledger} | options)
    assert ledger.spends == []


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.cut([0, "zed"]), "'zed' is not on the roster"),
        (lambda r: r.cut("01"), r"write \['01'\]"),
        (lambda r: r.cut(3), r"write \[3\]"),
        (lambda r: r.cuts([0, 1]), "A set is a list"),
        (lambda r: r.cuts({"a": [0]}), "list of lists"),
        (lambda r: r.cuts([[0]], to=[]), "Pair them"),
        (lambda r: r.cut([0, 1], ["1", 2]), "overlap: '1' is in both"),
        (lambda r: r.table({1: "a", "1": "b"}), "'1' is in two groups, 'a' and 'b'"),
        (lambda r: r.table([(1, "a"), (1, "b")]), "in two groups"),
        (lambda r: r.table({"a": [0, 1]}), "each label to one group"),
        (lambda r: r.table("staff.csv"), "read_groups"),
        (lambda r: r.table({}), "from 1 to 2,000 groups"),
        (lambda r: r.table({0: "a"})["a", "b"], "'b' is not one of"),
        (lambda r: hg.joint_intervals([r.cut([0])], 95), "between 0 and 1"),
    ],
)
def test_bad_questions_name_their_cause(ask, message):
    with pytest.raises(hg.InputError, match=message):
        ask(make("rr")[0])
