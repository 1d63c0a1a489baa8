"""The participant against a collector that lies."""

import gzip
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from studies import INVITATION, Scripted, by_position, reply, roster_of

import hushgraph as hg
from hushgraph.study import participant as module

LABELS = by_position(range(200))
NODE = LABELS[150]


@pytest.fixture
def collector():
    scripted = Scripted(LABELS, NODE)
    with scripted.serving() as scripted.url:
        yield scripted


@pytest.fixture
def person(collector, tmp_path):
    def make(number=0, **options):
        usual = {"node": NODE, "neighbors": LABELS[:9], "url": collector.url, "state": tmp_path}
        return hg.Participant(f"hg{number:040}", **usual | options)

    return make


def test_a_retry_sends_the_same_bytes_whatever_else_has_changed(collector, person):
    for contacts in LABELS[:9], LABELS[50:]:
        assert not person(neighbors=contacts).sync()
    collector.open_round_2()
    collector.overrides["report"] = lambda out: None
    for collector.filler in b"\x55", b"\xff":
        assert not person(neighbors=[]).sync()
    collector.round, collector.received = 1, 0
    with collector.serving() as moved:
        person(url=moved).sync()
    assert [len(collector.uploads(round)) for round in (1, 2)] == [3, 2]
    assert [len(set(collector.uploads(round))) for round in (1, 2)] == [1, 1]


def test_round_2_uses_the_contacts_of_round_1_and_then_erases_them(collector, person, tmp_path):
    collector.offer(collector.roster, epsilon="1000000")
    collector.filler = b"\xff"
    person(neighbors=[*LABELS[:30:2], *LABELS[:30:2], NODE], max_epsilon=1e6).sync()
    bitmap = b"\xaa\xaa\xaa\xa8" + bytes(21)
    assert bitmap in (tmp_path / "participant.db").read_bytes()
    collector.open_round_2()
    assert person(neighbors=LABELS[:3], max_epsilon=1e6).sync()
    ((count, load),) = np.frombuffer(collector.uploads(2)[0], "<f8,<i8")
    assert (round(count), round(load / 255)) == (15 * 14 // 2, 15)
    assert bitmap not in (tmp_path / "participant.db").read_bytes()
    assert (tmp_path / "participant.db").stat().st_mode & 0o077 == 0


def test_a_finished_participant_needs_no_collector(collector, person):
    collector.offer(collector.roster, rounds=1)
    assert person().sync()
    asked = len(collector.requests)
    assert person().sync()
    assert len(collector.requests) == asked


@pytest.mark.parametrize(
    ("labels", "change"),
    [
        (LABELS, {"epsilon": "1/2"}),
        (LABELS, {"id": "1" * 32}),
        (LABELS, {"max_download": 2000}),
        (LABELS, {"rounds": 1}),
        (LABELS, {"statistic": "summary"}),
        (LABELS[1:], {}),
        ([*LABELS[1:], "new"], {}),
    ],
)
def test_changed_terms_are_refused(collector, person, labels, change):
    person().sync()
    collector.offer(roster_of(labels), **change)
    with pytest.raises(ValueError, match="has changed"):
        person(max_epsilon=10).sync()
    assert len(collector.uploads(1)) == 1


@pytest.mark.parametrize(
    ("roster", "change", "message"),
    [
        (roster_of([*LABELS, LABELS[0]]), {}, "twice"),
        (roster_of(LABELS[:100]), {}, "does not list"),
        (roster_of(LABELS) + b"\xff\0", {}, "UTF-8"),
        (roster_of(LABELS) + b"tail", {}, "does not hold"),
        (roster_of(LABELS), {"size": 5}, "does not hold"),
        (roster_of(LABELS), {"size": 10**9}, "at most 200,000"),
        (roster_of(LABELS), {"roster_sha256": "0" * 64}, "not the one"),
        (roster_of(LABELS), {"roster_bytes": 5}, "too long"),
        (roster_of(LABELS), {"roster_bytes": 5000}, "too short"),
        (roster_of(LABELS), {"roster_bytes": 10**12, "max_download": 10**13}, "max_download"),
        (roster_of(LABELS), {"max_download": 700}, "at least"),
        (roster_of(LABELS), {"statistic": "contacts"}, "can't collect"),
        (roster_of(LABELS), {"rounds": 3}, "can't collect"),
        (roster_of(LABELS), {"rounds": True}, "rounds"),
        (roster_of(LABELS), {"flip_probability": 0}, "exactly the fields"),
        *[
            (roster_of(LABELS), {"epsilon": epsilon}, "epsilon")
            for epsilon in ["-1", "0", "1/0", "nan", "1e999999999", 1, f"{10**30 + 1}/{10**30}"]
        ],
    ],
    ids=lambda value: "roster" if isinstance(value, bytes) else None,
)
def test_a_bad_offer_is_refused_and_costs_nothing(collector, person, roster, change, message):
    collector.offer(roster, **change)
    with pytest.raises(ValueError, match=message):
        person().sync()
    assert not collector.uploads(1)
    collector.offer(roster_of(LABELS))
    person().sync()
    assert collector.uploads(1)


def test_labels_that_differ_in_form_are_other_people(collector, person):
    labels = [NODE, "7", "007", "7 ", "7.0", "é", "e\u0301", "É"]
    collector.offer(roster_of(labels), epsilon="100")
    person(neighbors=[7, "7", "é"], max_epsilon=100).sync()
    (report,) = collector.uploads(1)
    earlier = int.from_bytes(report[:-8], "little").bit_count()
    assert earlier == sum(
        by_position(labels).index(x) < by_position(labels).index(NODE) for x in "7é"
    )


def test_the_invitation_must_be_for_this_node(collector, person):
    with pytest.raises(ValueError, match=f"is for '{NODE}'"):
        person(node=LABELS[0]).sync()


def test_round_2_is_not_drawn_without_round_1_in_this_folder(collector, person):
    collector.open_round_2()
    with pytest.raises(ValueError, match="not made in this state folder"):
        person().sync()


def test_an_invitation_that_is_issued_again_draws_nothing_new(collector, person):
    for number, contacts in enumerate([LABELS[:9], LABELS[50:]]):
        assert not person(number, neighbors=contacts).sync()
    first, second = collector.uploads(1)
    assert first == second
    collector.open_round_2()
    assert person(2).sync()


def test_an_invitation_that_is_issued_again_is_held_to_the_same_terms(collector, person):
    for number in range(2):
        assert not person(number, max_epsilon=2).sync()
    collector.offer(collector.roster, id="1" * 32)
    with pytest.raises(hg.InputError, match="has changed"):
        person(1, max_epsilon=2).sync()
    assert len(set(collector.uploads(1))) == 1


def test_studies_add_up_exactly_and_those_joined_can_finish(collector, person):
    collector.has_a_study_for_each_invitation = True
    collector.offer(collector.roster, epsilon="1/10")
    for number in range(3):
        person(number, max_epsilon=0.3).sync()
    with pytest.raises(hg.BudgetError, match=r"spent 0\.3"):
        person(3, max_epsilon=0.3).sync()
    assert len(collector.uploads(1)) == 3
    collector.open_round_2()
    assert person(0, max_epsilon=0.1).sync()
    with pytest.raises(hg.BudgetError):
        person(1, max_epsilon=0.1).sync()


def test_racing_threads_draw_each_round_once(collector, person):
    for round in 1, 2:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(hg.Participant.sync, [person() for _ in range(8)]))
        assert len(set(collector.uploads(round))) == 1
        collector.open_round_2()


def test_racing_processes_and_threads_share_one_limit(collector, tmp_path):
    collector.has_a_study_for_each_invitation = True
    collector.offer(collector.roster, epsilon="1/10")
    code = f"""
import sys, threading, hushgraph as hg
def join(number):
    try:
        hg.Participant(f"hg{{sys.argv[1]}}{{number:039}}", node={NODE!r}, neighbors=[],
            url={collector.url!r}, state={str(tmp_path)!r}, max_epsilon=0.3).sync()
    except hg.BudgetError:
        pass
hg.Participant; print(flush=True); sys.stdin.read()
for number in range(4):
    threading.Thread(target=join, args=[number]).start()
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    racers = [subprocess.Popen([sys.executable, "-c", code, name], **pipes) for name in "ab"]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    assert [(racer.stderr.read(), racer.wait()) for racer in racers] == [(b"", 0)] * 2
    assert len(collector.uploads(1)) == 3


@pytest.mark.parametrize("statistic", ["triangles", "summary"])
def test_requests_do_not_depend_on_contacts(collector, person, tmp_path, statistic, caplog):
    collector.offer(collector.roster, statistic=statistic)
    seen = []
    for contacts in [], LABELS, ["stranger", "\ud800", None, NODE, LABELS[0], LABELS[0]]:
        collector.requests, collector.round, collector.received = [], 1, 0
        participant = person(
            neighbors=contacts, state=tmp_path / str(len(seen)), statistic=statistic
        )
        with warnings.catch_warnings(action="error"):
            outcomes = [participant.sync(), collector.open_round_2(), participant.sync()]
        seen.append((outcomes, [(*request, len(body)) for *request, body in collector.requests]))
    assert seen[0] == seen[1] == seen[2]
    assert len(seen[0][1]) == 6
    assert "Left out 3 of the contacts" in caplog.text


def test_a_contact_off_the_roster_is_a_warning(person):
    with pytest.warns(UserWarning, match="Left out 1 of"):
        person(neighbors=["stranger"]).sync()


def test_the_warning_cannot_delay_a_request(collector, person):
    sent = []
    with warnings.catch_warnings(action="always"):
        warnings.showwarning = lambda *_: sent.append(len(collector.uploads(1)))
        participant = person(neighbors=["stranger"])
        participant.sync()
        participant.sync()
    assert sent == [1]


def test_a_state_folder_at_home_is_the_same_from_anywhere(collector, person, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for place in tmp_path / "a", tmp_path / "b":
        place.mkdir()
        monkeypatch.chdir(place)
        person(state="~/state").sync()
    first, again = collector.uploads(1)
    assert first == again


def test_a_state_folder_that_cannot_be_made_is_bad_input(collector, person, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(hg.InputError, match="Can't keep the state"):
        person(state=tmp_path / "file").sync()
    assert not collector.uploads(1)


@pytest.mark.parametrize(("work", "total"), [(0, 1), (0.9, 1), (1.1, 2), (3.5, 4)])
def test_the_work_on_contacts_is_stretched_to_a_public_time(person, monkeypatch, work, total):
    hold, clock, match = module.QUICK_SECONDS, [0.0], hg.Participant._match

    class Clock:
        monotonic = staticmethod(lambda: sum(clock))
        sleep = clock.append

    monkeypatch.setattr(module, "time", Clock)
    monkeypatch.setattr(hg.Participant, "_match", lambda *a: clock.append(work * hold) or match(*a))
    person().sync()
    assert sum(clock) == pytest.approx(total * hold)


def endless(out):
    out.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(10_000):
        out.write(bytes(1 << 16))


@pytest.mark.parametrize("name", ["study", "roster", "briefing"])
@pytest.mark.parametrize(
    "answer",
    [
        endless,
        reply(b"", "307 Moved", "Location: /elsewhere\r\n"),
        reply(gzip.compress(bytes(10**7)), headers="Content-Encoding: gzip\r\n"),
        reply(b"[" * 9000),
        reply(b'{"message": "\\u001b[2J"}', "403 No"),
    ],
    ids=["endless", "redirect", "bomb", "nested", "escape"],
)
def test_a_hostile_reply_is_refused(collector, person, name, answer):
    if name == "briefing":
        person().sync()
        collector.open_round_2()
    collector.overrides[name] = answer if callable(answer) else lambda out: out.write(answer)
    with pytest.raises(hg.InputError) as refusal:
        person().sync()
    assert str(refusal.value).isprintable()
    assert collector.requests[-1][0].endswith(name)


def trickle(out):
    for _ in range(1000):
        out.write(b"HTTP/1.1 102 Processing\r\n\r\n")
        time.sleep(0.01)
    out.write(reply(b"{}"))


@pytest.mark.parametrize(
    "answer", [trickle, lambda out: None, lambda out: out.write(reply(b"", "503 Busy"))]
)
def test_a_failing_network_means_try_again(collector, person, answer):
    collector.overrides["study"] = answer
    participant = person(timeout=0.2)
    assert (participant.sync(), participant.reachable) == (False, False)


@pytest.mark.parametrize("length", [0, 5000])
def test_damaged_state_never_leads_to_new_noise(collector, person, tmp_path, length):
    person().sync()
    path = tmp_path / "participant.db"
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(hg.InputError, match="participant's state"):
        person().sync()
    assert len(collector.uploads(1)) == 1


@pytest.mark.parametrize(
    "wrong",
    [{"invitation": "x\r\nHost: y"}, {"neighbors": "ada"}, {"url": "host:80"}, {"max_epsilon": 0}],
)
def test_bad_arguments_are_refused_at_once(tmp_path, wrong):
    usual = {"invitation": INVITATION, "node": 1, "neighbors": [], "url": "http://127.0.0.1"}
    with pytest.raises(hg.InputError, match=f"(?i){next(iter(wrong))}"):
        hg.Participant(**usual | wrong, state=tmp_path)


def test_the_largest_roster_is_matched_in_any_order_and_a_huge_label_is_refused(collector, person):
    labels = [*map(str, range(200_000 - len(LABELS), 0, -1)), *LABELS]
    collector.offer(roster_of([*LABELS, "1" * 1001]))
    with pytest.raises(hg.InputError, match="more than 1,000 bytes"):
        person().sync()
    collector.offer(roster_of(dict.fromkeys(labels)), rounds=1)
    with warnings.catch_warnings(action="error"):
        assert person(neighbors=["77", "150000"]).sync()
