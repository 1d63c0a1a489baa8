"""One server cheats, in every step and in every way that we know of."""

from dataclasses import replace

import numpy as np
import pytest
from trios import KEYS, Trio, exact_figures, inputs_of, survey

from hushgraph.kernels import modular
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.split import channel, server
from hushgraph.study.split.channel import SecureChannel
from hushgraph.study.split.inputs import Groups
from hushgraph.study.split.reports import seal_row
from hushgraph.study.split.shares import Party, Stopped, from_bytes, others, to_bytes, uniform

NAMED = survey(8, 4)
EMPTY = np.zeros_like(NAMED)
STEPS = [
    *["seeds", "readable", "tags", "", "toss", "row check", "", "row verdicts"],
    *["mutual ties", "paths", "triangles", "stars", "noise"],
    *["", "tag key and toss", "discrepancy", "", "verdict", "", "result"],
]
LAST = len(STEPS)
ONE = np.ones(1, dtype=np.uint64)


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(server, "_DRAW_SECONDS", 0)


class Plot:
    """Lets one server change what it sends, and records how far the honest ones go."""

    def __init__(self, monkeypatch, folder):
        self.folder, self.change, self.cheat = folder, None, None
        plot = self

        class Channel(SecureChannel):
            def exchange(self, messages, sizes):
                step, whole = self._step + 1, dict.fromkeys(others(self.server), b"") | messages
                if self.server == plot.cheat:
                    whole = {to: plot.change(step, to, body) for to, body in whole.items()}
                else:
                    plot.reached = max(plot.reached, step)
                received = super().exchange(whole, sizes)
                if self.server == plot.cheat:
                    plot.seen[step] = dict(received)
                return received

        monkeypatch.setattr(server, "SecureChannel", Channel)

    def run(self, inputs, cheat, change=lambda step, to, body: body, trio=None, **options):
        """The honest servers' numbers, or None if they never sent a share of the result."""
        self.cheat, self.change, self.reached, self.seen = cheat, change, 0, {}
        self.opened = opened = (trio or Trio(self.folder)).run(inputs, **options)
        self.errors = [x.reason for x in opened if isinstance(x, Stopped)]
        return [opened[at] for at in others(cheat)] if self.reached == LAST else None


@pytest.fixture
def plot(monkeypatch, tmp_path):
    return Plot(monkeypatch, tmp_path)


def summary(named):
    return inputs_of(named, 4, statistic="summary")


def altering(at_step, victim, entry=0):
    def change(step, to, body):
        if (step, to) != (at_step, victim):
            return body
        if STEPS[step - 1] in ("seeds", "readable") or not body:
            return bytes([body[0] ^ 1]) + body[1:] if body else b"x"
        elements = from_bytes(body)
        elements[entry] = modular.add(elements[[entry]], ONE)[0]
        return to_bytes(elements)

    return change


@pytest.mark.parametrize("cheat", range(3))
def test_an_altered_message_stops_the_run_whatever_the_ties(plot, cheat):
    graphs = {"ties": summary(NAMED), "none": summary(EMPTY)}
    assert plot.run(graphs["ties"], cheat)[0][2] == exact_figures(NAMED)["triangles"][0] > 0
    finished = set()
    for step in range(1, LAST - 1):  # the last two come after the check has passed
        for victim in others(cheat):
            # The first entry of a product is a value, and the last is a tag.
            is_product = (victim == (cheat - 1) % 3 and 9 <= step <= 12) or step == 6
            for entry in (0, -1) if is_product else (0,):
                opened = {
                    name: plot.run(inputs, cheat, altering(step, victim, entry))
                    for name, inputs in graphs.items()
                }
                assert (opened["ties"] is None) == (opened["none"] is None)
                if opened["ties"]:
                    finished.add(STEPS[step - 1])
    # A wrong seed makes one person absent, and wrong noise shifts a figure.
    assert finished <= {"seeds", "noise"}


@pytest.mark.parametrize("cheat", range(3))
@pytest.mark.parametrize("product", range(7))
def test_an_error_that_is_shared_consistently_is_caught(plot, monkeypatch, cheat, product):
    """The cheat's own shares agree with its lie, so that only the tags can show it."""
    share_sum = Party.share_sum

    def lying(party, term, weight=1):
        party.sums = getattr(party, "sums", -1) + 1
        if (party.channel.server, party.sums) == (cheat, product):
            term = term.copy()
            term.reshape(-1)[:1] = modular.add(term.reshape(-1)[:1], ONE)
        return share_sum(party, term, weight)

    monkeypatch.setattr(Party, "share_sum", lying)
    for named in (NAMED, EMPTY):
        opened = plot.run(summary(named), cheat)
        if product == 6:  # the noise
            assert opened[0][2] == exact_figures(named)["triangles"][0] + 1
        else:
            assert opened is None
            assert "The check of the products failed." in plot.errors


@pytest.mark.parametrize("verifying", [True, False])
def test_a_bad_row_does_not_pass_with_a_servers_help(plot, monkeypatch, verifying):
    inputs = summary(NAMED)
    everyone = np.uint64([1] * 8 + [0] * 4)
    bad = seal_row(inputs.terms, 0, everyone, Randomness.fresh())
    inputs = replace(inputs, reports=inputs.reports | {0: bad})
    share_sum, toss = Party.share_sum, Party.toss

    def noting(party):
        party.beta = uniform(toss(party), 13)
        return type("Replayed", (), {"words": lambda _, count: party.beta.copy()})()

    def helping(party, term, weight=1):
        if party.channel.server == 2 and term.shape == (2, 8):
            term[0, :1] = modular.combine(term[0, :1], 1, party.beta[-1:], -4)
        return share_sum(party, term, weight)

    def toss_once(party):
        return toss(party) if hasattr(party, "beta") else noting(party)

    monkeypatch.setattr(Party, "share_sum", helping)
    monkeypatch.setattr(Party, "toss", toss_once)
    if verifying:
        assert plot.run(inputs, 2) is None
        assert "The check of the products failed." in plot.errors
    else:  # the cheat is real: without the check, the row counts
        monkeypatch.setattr(Party, "verify", lambda party: None)
        plot.reached = 0
        assert Trio(plot.folder).run(inputs)[0][:2] == [8, 8]


@pytest.mark.parametrize("cheat", range(3))
@pytest.mark.parametrize("step", [LAST - 1, LAST])
def test_a_change_in_the_last_opening_gives_no_wrong_result(plot, cheat, step):
    plot.run(summary(NAMED), cheat, altering(step, others(cheat)[0]))
    first, second = (plot.opened[at] for at in others(cheat))
    assert isinstance(first, Stopped)
    assert isinstance(second, Exception) or second[2] == exact_figures(NAMED)["triangles"][0]


def tampering(change):
    """The collector's relay changes what passes from the first helper to the second."""

    def wrap(relay):
        exchange = relay.exchange
        if relay.server == 1:
            relay.exchange = lambda step, messages, sizes: exchange(
                step, {to: change(step, to, body) for to, body in messages.items()}, sizes
            )
        return relay

    return wrap


@pytest.mark.parametrize("how", ["a bit", "an earlier run", "an earlier step", "the collector's"])
def test_the_relay_can_neither_change_nor_replay_a_message(plot, how):
    inputs, earlier = summary(NAMED), {}
    plot.run(inputs, 0, relay=tampering(lambda *sent: earlier.setdefault(sent[:2], sent[2])))
    for target in range(2, LAST - 1):
        now = {}

        def change(step, to, body, target=target, now=now):
            now[step, to] = body
            if (step, to) != (target, 2):
                return body
            return {
                "a bit": bytes([body[0] ^ 1]) + body[1:],
                "an earlier run": earlier[step, to],
                "an earlier step": now[step - 1, to],
                "the collector's": now[step, 0],
            }[how]

        assert plot.run(inputs, 0, relay=tampering(change)) is None
        assert any(f"Message {target} from the first helper" in error for error in plot.errors)


def test_a_copied_hello_gives_no_two_lines_one_key():
    class Copying:
        def meet(self, hello):
            point = KEYS[2].public.sealing
            return [point + KEYS[at].sign(channel._greeting(b"", at, point)) for at in range(3)]

    lines = SecureChannel(Copying(), 1, KEYS[1], [key.public for key in KEYS], b"")
    streams = [*lines.random_streams.values(), *lines.resharing_streams.values()]
    assert len({int(stream.words(1)[0]) for stream in streams}) == 4


def swapped(inputs):
    return replace(inputs, reports=inputs.reports | {0: inputs.reports[1], 1: inputs.reports[0]})


OTHER_INPUTS = {
    "a dropped report": lambda inputs: replace(inputs, reports=dict([*inputs.reports.items()][1:])),
    "swapped reports": swapped,
    "other groups": lambda inputs: replace(inputs, groups=Groups(["a"], [0] * 8)),
    "another ε": lambda inputs: replace(inputs, terms=replace(inputs.terms, epsilon=1)),
}


@pytest.mark.parametrize("kind", OTHER_INPUTS)
@pytest.mark.parametrize("odd", range(3))
def test_servers_with_different_inputs_send_nothing(plot, kind, odd):
    inputs = [summary(NAMED)] * 3
    inputs[odd] = OTHER_INPUTS[kind](inputs[odd])
    assert plot.run(inputs, 0) is None
    assert plot.reached == 0


def test_reports_that_are_swapped_or_replayed_for_all_count_for_nothing(plot):
    inputs = summary(NAMED)
    assert plot.run(swapped(inputs), 0)[0][:2] == [8, 6]
    replayed = replace(inputs, terms=replace(inputs.terms, id="1" * 32))
    assert plot.run(replayed, 0)[0] == [8, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("cheat", range(3))
def test_a_second_run_opens_nothing_new(plot, cheat):
    """The cheat takes the honest shares of the result, and keeps its own back."""
    inputs, trio = inputs_of(NAMED, 4, statistic="summary", epsilon="1/100"), Trio(plot.folder)

    def withholding(step, to, body):
        return b"" if step == LAST else body

    assert plot.run(inputs, cheat, withholding, trio)
    for kind in OTHER_INPUTS.values():
        trio.forget(cheat)
        assert plot.run(kind(inputs), cheat, trio=trio) is None
        assert "The study's terms or reports have changed since its first run." in plot.errors
    trio.forget(cheat)
    read_shares = server.read_shares

    def hiding_one(terms, reports, at, seeds):
        rows, readable = read_shares(terms, reports, at, seeds)
        readable[0] = at != cheat
        return rows, readable

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "read_shares", hiding_one)
        assert plot.run(inputs, cheat, trio=trio) is None
    assert "This run would count other reports than an earlier one did." in plot.errors
    trio.forget(cheat)
    assert plot.run(inputs, cheat, trio=trio)
    trio.forget(cheat)
    assert plot.run(inputs, cheat, trio=trio) is None
    assert "The study has its result, and none is run twice." in plot.errors


@pytest.mark.statistical
@pytest.mark.parametrize("cheat", range(3))
def test_what_a_server_receives_of_an_empty_graph_looks_uniform(plot, cheat):
    """Keys are new in each run. By Hoeffding's bound, a false alarm is rarer than 1 in 10⁹."""
    plot.run(inputs_of(np.zeros((40, 40), bool), 4, statistic="summary"), cheat)
    for name in ("tags", "mutual ties", "paths"):
        elements = from_bytes(b"".join(plot.seen[STEPS.index(name) + 1].values()))
        assert len(set(elements.tolist())) == len(elements) >= 1560
        bits = (elements[:, None] >> np.arange(61, dtype=np.uint64)) & ONE
        assert np.abs(bits.mean(axis=0) - 0.5).max() < 0.1
