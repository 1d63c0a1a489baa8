import copy
import hmac
import os

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import hushgraph as hg
from hushgraph.privacy.randomness import Randomness

KEY = bytes(range(32))


def test_draws_of_any_size_continue_one_aes_keystream():
    key = hmac.digest(KEY, b"stream", "sha256")
    counters = b"".join(counter.to_bytes(16, "big") for counter in range(20_000))
    expected = Cipher(algorithms.AES256(key), modes.ECB()).encryptor().update(counters)
    source = Randomness(KEY)
    drawn = b"".join(source.bytes(count).tobytes() for count in (0, 3, 65_536, 1, 200_001, 17))
    assert drawn == expected[: len(drawn)]


def test_a_child_repeats_for_its_name_and_for_no_other():
    def first(*name):
        return Randomness(KEY).child(*name).bytes(16).tobytes()

    assert first("a", 1) == first("a", 1)
    names = [(), ("a",), ("a", 1), ("a1",), ("a", 12), ("a1", 2), ("1:a",)]
    assert len({first(*name) for name in names} | {Randomness(KEY).bytes(16).tobytes()}) == 8


def test_a_stream_in_use_cannot_be_copied():
    source = Randomness.fresh()
    source.words(1)
    with pytest.raises(TypeError):
        copy.deepcopy(source)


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
