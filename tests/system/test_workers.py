import io
import signal
import threading

import pytest

from hushgraph import InputError
from hushgraph.system import workers


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("stream", "shown"), [(Terminal, True), (io.StringIO, False)])
def test_a_long_run_shows_a_bar_on_a_terminal_only(monkeypatch, stream, shown):
    monkeypatch.setattr(workers, "_QUIET_SECONDS", -1)
    monkeypatch.setattr("sys.stderr", errors := stream())
    assert workers.THREADS.run(abs, [-1, -2, -3], "Working") == [1, 2, 3]
    assert ("Working" in errors.getvalue()) == shown


@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_drops_the_tasks_that_have_not_started(monkeypatch, threads):
    monkeypatch.setenv("HUSHGRAPH_THREADS", threads)
    started = []

    def work(task):
        started.append(task)
        threading.Event().wait(0.01)
        if task == 5:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        workers.THREADS.run(work, range(500), "Working")
    signal.signal(signal.SIGINT, previous)
    assert len(started) < 400


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("HUSHGRAPH_THREADS", "many")
    with pytest.raises(InputError, match="HUSHGRAPH_THREADS"):
        workers.thread_count()
