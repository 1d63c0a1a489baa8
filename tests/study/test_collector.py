import datetime
import ipaddress
import socket
import struct
import time

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from studies import INVITATION, by_position, running

import hushgraph as hg
from hushgraph.roster import Roster
from hushgraph.study.operating import create_study, study_result, study_status
from hushgraph.study.serving import Server
from hushgraph.study.store import Store

LABELS = by_position(range(6))
FIRST, SECOND = "rounds/1/report", "rounds/2/report"
ROW = b"\x01" + bytes(8)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """In round 2. Positions 3 and 4 have answered round 1, and position 3 round 2 as well."""
    with running(tmp_path_factory.mktemp("study"), LABELS) as study:
        for node in LABELS[3:5]:
            assert study.request(node, FIRST, ROW).status_code == 204
        study.close()
        assert study.request(LABELS[3], SECOND, bytes(16)).status_code == 204
        yield study


@pytest.mark.parametrize(
    ("node", "path", "body", "status", "code"),
    [
        (INVITATION, SECOND, bytes(16), 401, "wrong_invitation"),
        (INVITATION, "study", None, 401, "wrong_invitation"),
        (INVITATION, "roster", None, 401, "wrong_invitation"),
        (INVITATION, "rounds/2/briefing", None, 401, "wrong_invitation"),
        (LABELS[4], SECOND, bytes(15), 400, "too_short"),
        (LABELS[4], SECOND, bytes(17), 413, "too_long"),
        (LABELS[4], SECOND, [bytes(16), b"x"], 413, "too_long"),
        *[
            (LABELS[4], SECOND, struct.pack("<dq", *numbers), 422, "bad_value")
            for numbers in [(float("nan"), 0), (-float("inf"), 0), (1e300, 0), (0, -(2**63))]
        ],
        (LABELS[4], FIRST, b"\x10" + bytes(8), 422, "bad_value"),
        (LABELS[4], FIRST, bytes(9), 409, "different_report"),
        (LABELS[3], SECOND, struct.pack("<dq", 1, 0), 409, "different_report"),
        (LABELS[5], FIRST, ROW, 409, "round_not_open"),
        (LABELS[5], SECOND, bytes(16), 403, "missed_round"),
        (LABELS[5], "rounds/2/briefing", None, 403, "missed_round"),
        (LABELS[4], "rounds/3/report", bytes(16), 404, "no_such_round"),
        (LABELS[4], "rounds/1/briefing", None, 404, "no_such_round"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(study, node, path, body, status, code):
    before = study.contents()
    answer = study.request(node, path, body)
    assert (answer.status_code, answer.json()["error"]) == (status, code)
    assert study.contents() == before


def test_the_same_report_is_acknowledged_again_after_its_round(study):
    before = study.contents()
    assert study.request(LABELS[3], FIRST, ROW).status_code == 204
    assert study.contents() == before


def test_a_huge_body_is_refused_before_any_of_it_is_sent(study):
    with socket.create_connection(("127.0.0.1", int(study.url.rsplit(":")[-1])), 10) as connection:
        connection.sendall(
            f"PUT /v1/{SECOND} HTTP/1.1\r\nHost: test\r\nContent-Length: {10**12}\r\n"
            f"Authorization: Bearer {study.invitations[LABELS[4]]}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_no_invitation_is_stored(study):
    stored = b"".join(path.read_bytes() for path in study.folder.glob("study.db*"))
    assert study.request(LABELS[0], "roster").content in stored
    assert not any(invitation.encode() in stored for invitation in study.invitations.values())


def test_a_latecomer_is_told_so_and_spends_nothing(study, tmp_path):
    participant = study.participant(LABELS[5], state=tmp_path)
    assert participant.sync()
    assert "without a report" in participant.status
    assert not list(tmp_path.iterdir())


def test_rounds_close_when_all_have_answered_and_round_2_waits_for_round_1(tmp_path):
    with running(tmp_path, [1, 2, 3], epsilon=10**4) as study:
        people = [study.participant(node, [1, 2, 3], max_epsilon=10**4) for node in (1, 2, 3)]
        assert [person.sync() for person in [people[0], *people[:2]]] == [False] * 3
        assert study.request("1", SECOND, bytes(16)).json()["error"] == "round_not_open"
        assert study.request("1", "rounds/2/briefing").json()["error"] == "round_not_open"
        with pytest.raises(hg.InputError, match="2 of 3 reports"):
            study_result(tmp_path)
        assert [person.sync() for person in [people[2], *people]] == [False, True, True, True]
    assert round(study_result(tmp_path).result.value) == 1
    assert [row["closed_by"] for row in study_status(tmp_path)["progress"]] == ["answers"] * 2


def test_a_deadline_runs_from_when_its_round_is_first_served(tmp_path, monkeypatch):
    create_study(tmp_path / "unserved", Roster.of(LABELS), epsilon=1, round_seconds=1e-9)
    assert study_status(tmp_path / "unserved")["progress"][0]["deadline"] is None
    with running(tmp_path, LABELS, round_seconds=3600) as study:
        assert study.request(LABELS[3], FIRST, ROW).status_code == 204
        later = time.time() + 3601
        monkeypatch.setattr(time, "time", lambda: later)
        assert study.request(LABELS[4], FIRST, ROW).json()["error"] == "round_not_open"
        with Store.open(tmp_path) as store:
            store.keep_time(serving=True)
    assert study_status(tmp_path)["round"] == 2
    later += 3601
    assert [row["closed_by"] for row in study_status(tmp_path)["progress"]] == ["deadline"] * 2
    outcome = study_result(tmp_path)
    assert (outcome.answered, outcome.left, outcome.result.value) == (1, 1, 0)


def test_tls_is_served_and_an_unknown_authority_is_refused(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=collector"), datetime.timedelta(1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256())
    pem, files = serialization.Encoding.PEM, (tmp_path / "cert.pem", tmp_path / "key.pem")
    files[0].write_bytes(certificate.public_bytes(pem))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    files[1].write_bytes(key.private_bytes(pem, *plain))
    invitation = create_study(tmp_path, Roster.of([1, 2, 3]), epsilon=1, rounds=1)["1"]
    with Server(tmp_path, certificate=files[0], key=files[1]).in_background() as url:
        usual = {"node": 1, "neighbors": [], "url": url, "state": tmp_path / "state"}
        with pytest.raises(hg.InputError, match="not trusted"):
            hg.Participant(invitation, **usual).sync()
        assert hg.Participant(invitation, **usual, ca_file=files[0]).sync()
