import select
import socket
import sys

import pytest
from studies import INVITATION, running

import hushgraph as hg
from hushgraph.study import serving
from hushgraph.study.serving import Server


def connect(url):
    return socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=30)


@pytest.mark.parametrize("sent", [b"", b"GET /v1/study HTTP/1.1\r\nHost:"])
def test_a_silent_connection_is_closed(tmp_path, monkeypatch, sent):
    monkeypatch.setattr(serving, "PATIENCE_SECONDS", 0.05)
    with running(tmp_path, range(3)) as study, connect(study.url) as connection:
        connection.sendall(sent)
        assert connection.recv(1) == b""


def test_silent_connections_make_room_for_a_participant(tmp_path, monkeypatch):
    monkeypatch.setattr(serving, "_most_connections", lambda: 20)
    monkeypatch.setattr(serving, "PATIENCE_SECONDS", 1000)
    with running(tmp_path, range(3), rounds=1) as study:
        silent = [connect(study.url) for _ in range(60)]
        assert study.participant(0, []).sync()
        assert len(select.select(silent, [], [], 0)[0]) > 40
        for connection in silent:
            connection.close()


def test_a_malformed_request_logs_nothing(tmp_path, capfd):
    request = b"GET /v1/study HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"
    with running(tmp_path, range(3)) as study, connect(study.url) as connection:
        connection.sendall(request)
        assert connection.recv(12) == b"HTTP/1.1 400"
    assert capfd.readouterr().err == ""


def test_plain_http_stays_on_the_machine(tmp_path):
    with pytest.raises(hg.InputError, match="https://"):
        hg.Participant(
            INVITATION, node=1, neighbors=[], url="http://collector.example", state=tmp_path
        )
    with running(tmp_path, range(3)) as study, pytest.raises(hg.InputError, match="--behind-proxy"):
        Server(study.folder, "0.0.0.0")


def test_a_proxy_that_cannot_be_used_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://user:secret@127.0.0.1:9")
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setattr("hushgraph.study.link.is_loopback", lambda host: False)
    person = hg.Participant(
        INVITATION, node=1, neighbors=[], url="https://127.0.0.1:9", state=tmp_path
    )
    with pytest.raises(hg.InputError, match=r"ALL_PROXY.*httpx\[socks\]") as error:
        person.sync()
    assert "secret" not in str(error.value)


def test_a_device_joins_only_the_protocol_that_it_is_set_to(tmp_path):
    with running(tmp_path / "a", range(3), statistic="summary") as study:
        with pytest.raises(hg.InputError, match="--statistic summary --rounds 2"):
            study.participant(0, []).sync()
        assert not study.participant(0, [], statistic="summary").sync()
        assert len(study.contents()[1]) == 1
    with running(tmp_path / "b", range(3), rounds=2) as study:
        with pytest.raises(hg.InputError, match="not set to accept"):
            study.participant(0, [], rounds=1).sync()
        with pytest.raises(hg.InputError, match="can't collect transitivity"):
            study.participant(0, [], statistic="transitivity")
