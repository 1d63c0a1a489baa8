import copy
import hmac
import os
import pickle
import time

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import hushgraph as hg
from hushgraph.privacy import randomness
from hushgraph.privacy.randomness import Randomness
from hushgraph.system.workers import Workers

KEY = bytes(range(32))


def test_draws_of_any_size_continue_one_aes_keystream():
    key = hmac.digest(KEY, b"stream", "sha256")
    counters = b"".join(counter.to_bytes(16, "big") for counter in range(20_000))
    expected = Cipher(algorithms.AES256(key), modes.ECB()).encryptor().update(counters)
    source = Randomness(KEY)
    drawn = b"".join(source.bytes(count).tobytes() for count in (0, 3, 65_536, 1, 200_001, 17))
    assert drawn == expected[: len(drawn)]


def test_no_child_or_task_repeats_a_stream():
    source = Randomness(KEY)
    streams = [source, source.child(), source.child(), source.child().child()]
    drawn = [stream.bytes(16).tobytes() for stream in streams]
    for _ in range(2):
        draws = source.draws(lambda _, stream: stream.bytes(16).tobytes(), ["same"] * 3)
        drawn += map(draws, range(3))
        drawn.append(source.function()(np.arange(2)).tobytes())
    assert len(set(drawn)) == len(drawn) == 12


def test_threads_that_share_a_stream_get_different_noise(monkeypatch):
    derive = randomness._derive
    monkeypatch.setattr(randomness, "_derive", lambda *given: time.sleep(0.02) or derive(*given))
    source = Randomness.fresh()
    assert len(set(Workers(4).run(lambda _: source.bytes(16).tobytes(), range(4), ""))) == 4


def test_a_task_that_is_run_again_repeats_its_noise():
    draws = Randomness.fresh().draws(lambda count, stream: stream.words(count).tolist(), [2, 2])
    assert draws(0) == draws(0) != draws(1)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_stream_cannot_be_copied(duplicate):
    with pytest.raises(TypeError, match="repeat its noise"):
        duplicate(Randomness.fresh())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_shares_no_noise_with_its_parent():
    read, write = os.pipe()
    if (child := os.fork()) == 0:
        os.write(write, Randomness.fresh().bytes(16).tobytes())
        os._exit(0)
    os.waitpid(child, 0)
    assert os.read(read, 16) != Randomness.fresh().bytes(16).tobytes()


def test_a_seed_repeats_but_gives_each_use_its_own_stream():
    first, second = hg.InsecureSeed(1), hg.InsecureSeed(1)
    draws = [first.next_stream().words(4) for _ in range(2)]
    assert np.array_equal(draws[0], second.next_stream().words(4))
    assert not np.array_equal(*draws)
