"""A server's lasting keys: one to which reports are sealed, and one with which it signs."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives import hashes, hpke
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from hushgraph.errors import InputError

SEAL_BYTES = 48
"""What sealing adds to a message's length."""
SIGNATURE_BYTES = 64
SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_128_GCM)
_TEXT = re.compile(r"hgk([0-9a-f]{64})([0-9a-f]{64})")


@dataclass(frozen=True)
class PublicKey:
    """What anyone may know of a server."""

    sealing: bytes
    signing: bytes

    @classmethod
    def parse(cls, text: object) -> PublicKey:
        """Read the line of a key.pub."""
        if isinstance(text, str) and (parts := _TEXT.fullmatch(text.strip())):
            key = cls(*map(bytes.fromhex, parts.groups()))
            with suppress(ValueError):  # nothing can be sealed to a point of small order
                key.seal(b"", b"")
                return key
        raise InputError(
            "A helper's key is the line in its key.pub: 'hgk' and 128 hexadecimal digits. "
            "Copy it again."
        )

    def __str__(self) -> str:
        return f"hgk{self.sealing.hex()}{self.signing.hex()}"

    def seal(self, message: bytes, context: bytes) -> bytes:
        """Encrypt a message, which opens only with the same context."""
        return SUITE.encrypt(message, X25519PublicKey.from_public_bytes(self.sealing), context)

    def has_signed(self, message: bytes, signature: bytes) -> bool:
        """Check a signature."""
        try:
            Ed25519PublicKey.from_public_bytes(self.signing).verify(signature, message)
        except InvalidSignature:
            return False
        return True


class PrivateKey:
    """Both keys, from one secret of 32 bytes."""

    def __init__(self, secret: bytes) -> None:
        sealing, signing = derive_keys(secret, b"hushgraph server", 2)
        self._sealing = X25519PrivateKey.from_private_bytes(sealing)
        self._signing = Ed25519PrivateKey.from_private_bytes(signing)
        self.public = PublicKey(
            self._sealing.public_key().public_bytes_raw(),
            self._signing.public_key().public_bytes_raw(),
        )

    def unseal(self, sealed: bytes, context: bytes) -> bytes | None:
        """The message, unless it was changed or sealed for another key or context."""
        try:
            return SUITE.decrypt(sealed, self._sealing, context)
        except InvalidTag:
            return None

    def sign(self, message: bytes) -> bytes:
        """A signature. Each kind of message starts with words of its own."""
        return self._signing.sign(message)


def derive_keys(secret: bytes, context: bytes, count: int) -> list[bytes]:
    """Independent keys of 32 bytes."""
    keys = HKDF(hashes.SHA256(), 32 * count, salt=None, info=context).derive(secret)
    return [keys[start : start + 32] for start in range(0, len(keys), 32)]
