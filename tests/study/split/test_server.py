"""Honest runs, bad rows, and runs after a crash."""

from dataclasses import replace

import numpy as np
import pytest
from trios import KEYS, Trio, exact_figures, inputs_of, survey

from hushgraph.kernels.modular import PRIME
from hushgraph.privacy.ledger import BudgetError
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.split import journal, reports
from hushgraph.study.split.channel import RunOver
from hushgraph.study.split.inputs import Groups, Inputs
from hushgraph.study.split.reports import row_of, seal_row

NAMED = survey(12, 4)
MEMBERS = np.arange(12) % 5 % 3
GROUPS = Groups(["a", "b", "c"], MEMBERS.tolist())


def flat(figures, *left_out):
    return [x for name, values in figures.items() if name not in left_out for x in values]


def test_all_three_open_the_exact_figures_at_a_huge_epsilon(tmp_path):
    exact = exact_figures(NAMED, MEMBERS)
    assert exact["triangles"][0] > 0
    opened = Trio(tmp_path).run(inputs_of(NAMED, 4, GROUPS, statistic="summary"))
    assert opened == [[12, 12, *flat(exact)]] * 3


def test_a_person_is_not_given_the_nominations(tmp_path):
    inputs = inputs_of(NAMED, 4, GROUPS, statistic="summary", protect="person")
    wanted = flat(exact_figures(NAMED, MEMBERS), "nominations", "nominations_table")
    assert Trio(tmp_path).run(inputs)[0] == [12, 12, *wanted]


@pytest.mark.parametrize("present", [[], [3], [0, 1, 2, 3, 5, 6, 7, 11]])
def test_the_absent_and_their_ties_are_left_out(tmp_path, present):
    inputs = inputs_of(NAMED, 4, GROUPS, statistic="summary")
    inputs = replace(inputs, reports={at: inputs.reports[at] for at in present})
    exact = exact_figures(NAMED[np.ix_(present, present)], MEMBERS[present])
    assert Trio(tmp_path).run(inputs)[1] == [len(present), len(present), *flat(exact)]


def test_naming_oneself_counts_for_nothing(tmp_path):
    inputs = inputs_of(NAMED | np.eye(12, dtype=bool), 5, statistic="summary")
    assert Trio(tmp_path).run(inputs)[0][2:] == flat(exact_figures(NAMED))


def sealed(entries):
    row = np.zeros(16, dtype=np.uint64)
    row[: len(entries)] = entries
    return lambda terms, good: seal_row(terms, 5, row, Randomness.fresh())


def flipped(at):
    def change(terms, good):
        report = bytearray(good)
        report[at] ^= 1
        return bytes(report)

    return change


def with_other_seeds_for(helper, which):
    """A part that opens, and holds one seed that is not the committed one."""

    def change(terms, good):
        seeds = reports.unseal_seeds(terms, 5, good, helper, KEYS[helper]) | {which: b"x" * 32}
        parts = [good[-224:-112], good[-112:]]
        context = reports._context(terms, good[:-224], 5, helper)
        parts[helper - 1] = terms.keys[helper].seal(b"".join(seeds.values()), context)
        return good[:-224] + b"".join(parts)

    return change


BAD_REPORTS = {
    "a two": sealed([2, 1, 1]),
    "one heavy tie": sealed([4]),
    "a minus one that makes room": sealed([1, 1, 1, 1, 1, PRIME - 1]),
    "halves": sealed([(PRIME + 1) // 2] * 8),
    "over D": sealed([1] * 5),
    "everyone": sealed([1] * 16),
    "no slack": sealed([1, 1]),
    "helpers' seeds disagree": with_other_seeds_for(1, 0),
    "the seed for the collector is wrong": with_other_seeds_for(2, 1),
    "a changed commitment": flipped(0),
    "a changed row": flipped(100),
    "a changed part": flipped(-1),
    "a point of small order": lambda terms, good: good[:-112] + bytes(32) + good[-80:],
    "all ones": lambda terms, good: b"\xff" * len(good),
    "another's place": lambda terms, good: seal_row(
        terms, 6, row_of(NAMED[6], 4), Randomness.fresh()
    ),
    "another study's": lambda terms, good: seal_row(
        replace(terms, id="1" * 32), 5, row_of(NAMED[5], 4), Randomness.fresh()
    ),
}


@pytest.mark.parametrize("kind", BAD_REPORTS)
def test_a_bad_report_is_left_out_and_the_study_finishes(tmp_path, kind):
    inputs = inputs_of(NAMED, 4, statistic="summary")
    bad = BAD_REPORTS[kind](inputs.terms, inputs.reports[5])
    others = np.delete(np.arange(12), 5)
    exact = flat(exact_figures(NAMED[np.ix_(others, others)]))
    opened = Trio(tmp_path).run(replace(inputs, reports=inputs.reports | {5: bad}))
    assert opened == [[12, 11, *exact]] * 3


@pytest.mark.parametrize("reports", [{12: bytes(448)}, {0: bytes(447)}])
def test_reports_off_the_roster_or_of_another_length_are_refused(reports):
    terms = inputs_of(NAMED, 4).terms
    assert Inputs(terms, Groups(), {11: bytes(448)}).digest
    with pytest.raises(ValueError, match="wrong length"):
        Inputs(terms, Groups(), reports)


def crashing(server, at_step):
    def wrap(relay):
        exchange = relay.exchange

        def crash(step, messages, sizes):
            received = exchange(step, messages, sizes)
            if (relay.server, step) == (server, at_step):
                raise RunOver
            return received

        relay.exchange = crash
        return relay

    return wrap


def test_a_run_after_crashes_opens_what_the_first_would_have(tmp_path):
    inputs = inputs_of(NAMED, 4, statistic="summary", epsilon="1/100")
    undisturbed = Trio(tmp_path / "a").run(inputs)
    assert undisturbed != Trio(tmp_path / "b", seed=1).run(inputs)
    trio = Trio(tmp_path / "c", max_epsilon="1/100")
    for step in range(1, 18):
        assert all(isinstance(x, RunOver) for x in trio.run(inputs, crashing(step % 3, step)))
    assert trio.run(inputs) == undisturbed


def test_a_helper_pays_for_each_study_and_erases_its_noise(tmp_path):
    trio, inputs = Trio(tmp_path, max_epsilon="3/10"), inputs_of(NAMED, 4, epsilon="1/5")
    trio.run(inputs, crashing(0, 1))
    noise = trio.journals[1].begin(inputs.terms, inputs.digest, b"")
    assert noise in trio.paths[1].read_bytes()
    assert any(noise)
    trio.run(inputs)
    assert noise not in trio.paths[1].read_bytes()
    assert isinstance(trio.run(inputs_of(NAMED, 4, epsilon="1/5", id="1" * 32))[1], BudgetError)
    assert trio.run(inputs_of(NAMED, 4, epsilon="1/10", id="2" * 32))[1][:2] == [12, 12]


def test_runs_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_RUNS", 1)
    trio, inputs = Trio(tmp_path), inputs_of(NAMED, 4)
    trio.run(inputs, crashing(0, 1))
    assert "the limit" in str(trio.run(inputs)[1])
