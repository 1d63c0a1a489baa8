import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
from graphs import clique

import hushgraph as hg
from hushgraph.mechanisms.plans import central, compose
from hushgraph.mechanisms.releasing import release
from hushgraph.privacy.guarantee import Cost, Model
from hushgraph.privacy.units import TIE, Unit

CODE = """
import hushgraph as hg
graph = hg.lookalike(300, 10, 0.3)
"""


def run(code):
    command = [sys.executable, "-c", CODE + code]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def test_a_program_hears_once_that_no_ledger_tracked_its_results():
    code = """
import sys, types
hg.edges(graph, epsilon=1, insecure_seed=hg.InsecureSeed(0))
ledger = types.SimpleNamespace(spend=lambda *_: None)
hg.report(graph, dict.fromkeys(graph.nodes, "all"), epsilon=1, ledger=ledger)
print("so far nothing", file=sys.stderr)
hg.edges(graph, epsilon=1), hg.release_cuts(graph, epsilon=1)
"""
    first, note = run(code).stderr.splitlines()
    assert (first, note[:23]) == ("so far nothing", "Note: no ledger tracked")


def test_no_kernel_is_compiled_or_loaded_after_the_charge():
    code = """
from functools import partial
from hushgraph.kernels.compiling import _Cache

class Ledger:
    paid = False
    def spend(self, *_):
        self.paid = True

def load(cache, *given, original=_Cache.load_overload):
    print("late" if ledger.paid else "early", cache)
    return original(cache, *given)

_Cache.load_overload, release = load, partial(hg.release_cuts, delta=1e-6)
halves = {node: node % 2 for node in graph.nodes}
for job in [
    partial(hg.group_table, groups=halves, protect="person", max_weight=3, max_degree=1),
    partial(hg.answer_cuts, sets=[range(100)], protect="person"),
    partial(hg.summary, protect="person"),
    partial(hg.summary, protect="person", max_degree=3),
    partial(hg.report, groups=dict.fromkeys(graph.nodes, "all")),
    partial(hg.triangles, model="local", rounds=1),
    partial(hg.triangles, model="local", rounds=2),
    hg.core_numbers,
    partial(hg.synthesize, groups=dict.fromkeys(graph.nodes, "all"), max_weight=3),
    hg.synthesize,
    partial(hg.densest_subgraph, model="local"),
    partial(hg.four_cycles, model="local", rounds=1),
    partial(hg.four_cycles, model="local", rounds=2),
    partial(hg.answer_cuts, sets=[[1, 2]]),
    partial(release, method="mwem", workload=[[1, 2]]),
    *(partial(release, method=name) for name in ("auto", "hashed-rr", "gaussian", "jl", "jl-fast")),
]:
    job(graph, epsilon=1, ledger=(ledger := Ledger()))

# Large graphs take other paths: derived bits, loose bounds, samples, and hashed pairs.
large = hg.Graph.from_pairs(70_000, [0, 0, 1, 5], [1, 2, 2, 6])
for job in [
    partial(hg.summary, model="local", max_download=300_000),
    partial(hg.triangles, model="local"),
    partial(hg.stars, k=4),
    partial(hg.synthesize, protect="person"),
    hg.four_cycles,
    partial(hg.release_cuts, max_weight=3),
    partial(release, method="jl-expander", rows=8),
]:
    job(large, epsilon=1, ledger=(ledger := Ledger()))
"""
    lines = run(code).stdout.splitlines()
    assert len(lines) > 10
    assert not [line for line in lines if line.startswith("late")]


class Spends(list):
    def spend(self, *spend):
        self.append(spend)


PLAN = central(lambda graph, epsilon, job: job.privacy)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"model": "local"}, "model must be 'central', not 'local'"),
        ({"model": "split"}, "model must be 'central', not 'split'"),
        ({"protect": "household"}, "protect must be 'tie', not 'household'"),
        ({"rounds": 2}, "rounds does not apply"),
    ],
)
def test_what_has_no_plan_is_refused_before_the_charge(asked, message):
    spends = Spends()
    with pytest.raises(hg.InputError, match=message):
        release("it", {(TIE, Model.CENTRAL): PLAN}, clique(3), epsilon=1, ledger=spends, **asked)
    assert not spends


@pytest.mark.parametrize(
    "fault", [{"model": Model.CENTRAL}, {"cost": Cost(Fraction(2))}, {"unit": Unit("household")}]
)
def test_a_plan_that_is_filed_wrongly_does_not_run(fault):
    planners = {(TIE, Model.LOCAL): lambda r: replace(PLAN(r), **{"model": Model.LOCAL} | fault)}
    with pytest.raises(AssertionError, match="not of the unit, model and cost"):
        release("it", planners, clique(3), epsilon=1, model="local")


def test_composed_plans_pay_their_sum_once():
    def planner(request):
        return compose(lambda *parts: parts, *(PLAN(request.share(Fraction(1, n))) for n in (2, 4)))

    spends = Spends()
    parts = release("it", {(TIE, Model.CENTRAL): planner}, clique(3), epsilon=1, ledger=spends)
    assert spends == [("it", Fraction(3, 4), 0)]
    assert [part.epsilon for part in parts] == [0.75, 0.75]
