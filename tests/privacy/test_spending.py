import subprocess
import sys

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
for job in [
    partial(hg.report, groups=dict.fromkeys(graph.nodes, "all")),
    partial(hg.triangles, model="local", rounds=1),
    partial(hg.triangles, model="local", rounds=2),
    hg.core_numbers,
    partial(release, method="mwem", workload=[[1, 2]]),
    *(partial(release, method=name) for name in ("auto", "hashed-rr", "gaussian", "jl", "jl-fast")),
]:
    job(graph, epsilon=1, ledger=(ledger := Ledger()))
"""
    lines = run(code).stdout.splitlines()
    assert len(lines) > 10
    assert not [line for line in lines if line.startswith("late")]
