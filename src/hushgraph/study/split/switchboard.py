"""The collector's relay: where the three servers meet, and leave messages for each other."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hushgraph.study.split.channel import NAMES, RunOver
from hushgraph.study.split.shares import SERVERS, Stopped, others
from hushgraph.study.split.terms import HELPERS


class Switchboard:
    """Holds one run, in memory. A server names its run by its own hello. Threads may share it.

    A call that waits returns None after ``seconds``.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._hellos: dict[int, bytes] = {}
        self._messages: dict[tuple[int, int], tuple[int, Mapping[int, bytes]]] = {}
        self._stopped_by: int | None = None
        self._closed = False

    def meet(self, server: int, hello: bytes, seconds: float | None) -> list[bytes] | None:
        """Join the next run, and wait until it is full. A new hello ends a run that has begun."""
        with self._changed:
            if self._hellos.get(server) != hello:
                if len(self._hellos) == len(SERVERS) or self._stopped_by is not None:
                    self._hellos, self._messages, self._stopped_by = {}, {}, None
                self._hellos[server] = hello
                self._changed.notify_all()
            if self._wait(server, hello, lambda: self._are_present(SERVERS), seconds):
                return [self._hellos[each] for each in SERVERS]
            return None

    def send(self, server: int, hello: bytes, step: int, messages: Mapping[int, bytes]) -> None:
        """Keep a step's messages. No server is ever two steps ahead, so two places are enough."""
        with self._changed:
            self._wait(server, hello, lambda: True, 0)
            if step > self._messages.get((server, step % 2), (0,))[0]:  # a retry may arrive late
                self._messages[server, step % 2] = step, messages
            self._changed.notify_all()

    def receive(
        self, server: int, hello: bytes, step: int, seconds: float | None
    ) -> dict[int, bytes] | None:
        """Wait for a step's messages from both others."""
        peers = others(server)

        def have_sent() -> bool:
            return all(self._messages.get((peer, step % 2), (0,))[0] == step for peer in peers)

        with self._changed:
            if self._wait(server, hello, have_sent, seconds):
                return {peer: self._messages[peer, step % 2][1][server] for peer in peers}
            return None

    def stop(self, server: int, hello: bytes) -> None:
        """Tell the others that a server has left the run for good."""
        with self._changed:
            if self._hellos.setdefault(server, hello) == hello and self._stopped_by is None:
                self._stopped_by = server
                self._changed.notify_all()

    def wait_for_helpers(self) -> bool:
        """Wait until only the collector is missing. False means that no run will follow."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._are_present(HELPERS))
            return not self._closed

    def close(self) -> None:
        """End all waiting, now and later."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _are_present(self, servers: tuple[int, ...]) -> bool:
        return self._hellos.keys() == set(servers) and self._stopped_by is None

    def _wait(
        self, server: int, hello: bytes, is_ready: Callable[[], bool], seconds: float | None
    ) -> bool:
        def has_come() -> bool:
            if self._hellos.get(server) != hello:
                raise RunOver
            if is_ready():
                return True
            if self._stopped_by is not None:
                raise Stopped(f"{NAMES[self._stopped_by].capitalize()} has given up the run.")
            if self._closed:
                raise RunOver
            return False

        return self._changed.wait_for(has_come, seconds)


@dataclass
class DirectRelay:
    """A `Relay` for a server in the switchboard's own process."""

    board: Switchboard
    server: int
    hello: bytes = b""

    def meet(self, hello: bytes) -> list[bytes]:
        self.hello = hello
        return self.board.meet(self.server, hello, None) or []

    def exchange(
        self, step: int, messages: Mapping[int, bytes], sizes: Mapping[int, int]
    ) -> dict[int, bytes]:
        self.board.send(self.server, self.hello, step, messages)
        return self.board.receive(self.server, self.hello, step, None) or {}

    def stop(self) -> None:
        self.board.stop(self.server, self.hello)
