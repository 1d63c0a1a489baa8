import pytest
from cryptography.hazmat.bindings._rust import openssl
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from trios import KEYS

from hushgraph.study.split.keys import SUITE, PublicKey


def test_the_suite_opens_the_first_vector_of_rfc_9180():
    """Appendix A.1.1. It has associated data, which only the library's own hook for tests takes."""
    secret = bytes.fromhex("4612c550263fc8ad58375df3f557aac531d26850903e55a9f23f21d8534e8ac8")
    sealed = bytes.fromhex(
        "37fda3567bdbd628e88668c3c8d7e97d1d1253b6d4ea6d44c150f741f1bf4431f938558b5d72f1a23810b4be"
        "2ab4f84331acc02fc97babc53a52ae8218a355a96d8770ac83d07bea87e13c512a"
    )
    key, info = X25519PrivateKey.from_private_bytes(secret), b"Ode on a Grecian Urn"
    opened = openssl.hpke._decrypt_with_aad(SUITE, sealed, key, info, b"Count-0")
    assert opened == b"Beauty is truth, truth beauty"


def test_a_seal_opens_only_with_its_key_and_context():
    sealed = KEYS[1].public.seal(b"seed", b"here")
    assert KEYS[1].unseal(sealed, b"here") == b"seed"
    assert KEYS[1].unseal(sealed, b"there") is KEYS[2].unseal(sealed, b"here") is None


def test_a_key_is_read_from_its_line():
    assert PublicKey.parse(f" {KEYS[1].public}\r\n") == KEYS[1].public


@pytest.mark.parametrize("text", ["", None, "a/key.pub", "hgk" + "0" * 128, "hgk" + "1" * 127])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"key\.pub"):
        PublicKey.parse(text)
