import json
import struct

import numpy as np
import pytest
from graphs import plain_triangles, random_matrix
from hypothesis import given
from hypothesis import strategies as st
from studies import protocol_of, result_of, roster_of, run_protocol

import hushgraph as hg
from hushgraph.kernels.sampling import sample_starts


@pytest.fixture
def source():
    return hg.InsecureSeed(0).next_stream()


@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize(("size", "absent", "leaving"), [(3, 0, 0), (70, 0, 1), (600, 0.1, 0.2)])
def test_without_noise_the_count_is_that_among_round_1(source, rounds, size, absent, leaving):
    matrix, draws = random_matrix(size, 0.3), np.random.default_rng(1).random((2, size))
    present = draws[0] >= absent
    protocol = protocol_of(size, 10**7, rounds=rounds)
    reports = run_protocol(protocol, matrix, source, present, present & (draws[1] >= leaving))
    truth = plain_triangles(matrix[present][:, present])
    assert result_of(protocol, reports).value == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize("leaving", [0, 0.3, 1])
def test_without_noise_the_summary_is_that_among_round_1(source, leaving):
    matrix, draws = random_matrix(50, 0.3), np.random.default_rng(1).random((2, 50))
    present = draws[0] >= 0.2
    protocol = protocol_of(50, 10**7, statistic="summary")
    reports = run_protocol(protocol, matrix, source, present, present & (draws[1] >= leaving))
    summary, inside = result_of(protocol, reports), matrix[present][:, present]
    degrees = inside.sum(axis=1)
    truth = [degrees.sum() / 2, degrees @ (degrees - 1) / 2, plain_triangles(inside)]
    found = [summary.edges.value, summary.stars.value, summary.triangles.value]
    assert found == pytest.approx(truth, abs=0.01)
    json.dumps(summary.to_dict(), allow_nan=False)


@given(st.integers(3, 3000), st.integers(0, 40_000), st.sampled_from(["triangles", "summary"]))
def test_roster_and_briefing_together_keep_within_max_download(size, spare, statistic):
    roster = len(roster_of(range(size)))
    limit = roster + 4 + 3 * size + (size + 7) // 8 + spare
    protocol = protocol_of(size, max_download=limit, statistic=statistic)
    for position in {0, size // 2, size - 1}:
        assert roster + protocol.broadcast_size(2, position) <= limit


@given(st.integers(100, 900), st.integers(0, 10**6))
def test_a_briefing_has_room_for_the_sample_at_any_offset(position, offset):
    protocol = protocol_of(901, max_download=8000)
    (stride,) = protocol.protocol.rounds[1][0].parameters.strides(np.array([position])).tolist()
    needed = sample_starts(position, stride, offset % stride)[-1]
    assert 4 + position + needed <= protocol.broadcast_size(2, position)


@pytest.mark.parametrize("size", [40, 900, 70_000])
def test_any_briefing_gives_a_finite_report(source, size):
    protocol = protocol_of(size, max_download=10 * size, statistic="summary")
    generator = np.random.default_rng(0)
    for position in 0, 1, 8, size - 1:
        length = protocol.broadcast_size(2, position)
        for briefing in bytes(length), b"\xff" * length, generator.bytes(length):
            for tied in np.zeros(size, bool), np.arange(size) < 900:
                report = protocol.randomize(2, position, tied, briefing, source)
                assert np.isfinite(struct.unpack("<dqq", report)).all()


@pytest.mark.parametrize("epsilon", [1e-6, 1, 1e12])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_most_absurd_reports_that_pass_leave_the_result_finite(source, epsilon, sign):
    protocol = protocol_of(30, epsilon, statistic="summary")
    first, second = run_protocol(protocol, random_matrix(30, 0.3), source)
    for shift in range(200):
        whole = sign * 2 ** min(shift, 62)
        for round, position, report in [
            (2, 27, struct.pack("<dqq", sign * 2.0**shift, 0, 0)),
            (2, 28, struct.pack("<dqq", 0, whole, 0)),
            (2, 29, struct.pack("<dqq", 0, 0, whole)),
        ]:
            try:
                protocol.check(round, position, report)
            except hg.InputError:
                continue
            assert shift < 199
            (first, second)[round - 1][position] = report
    result = result_of(protocol, [first, second])
    assert np.isfinite([result.triangles.interval(), result.stars.interval()]).all()
