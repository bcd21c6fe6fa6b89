"""Sealed boxes: anyone can seal for a public key, and only its holder can open."""

from __future__ import annotations

import hashlib

from protocols.channel.noise import KEY_BYTES, CipherState, KeyPair
from protocols.messages import Message


class Sealed(Message, frozen=True):
    """A message encrypted to one party's static key. It does not say who sealed it."""

    box: bytes


def seal(plaintext: bytes, public: bytes, ephemeral: KeyPair) -> Sealed:
    cipher = _cipher(ephemeral.exchange(public), ephemeral.public, public)
    return Sealed(ephemeral.public + cipher.encrypt(plaintext))


def unseal(sealed: Sealed, key: KeyPair) -> bytes:
    ephemeral, ciphertext = sealed.box[:KEY_BYTES], sealed.box[KEY_BYTES:]
    return _cipher(key.exchange(ephemeral), ephemeral, key.public).decrypt(ciphertext)


def _cipher(secret: bytes, ephemeral: bytes, public: bytes) -> CipherState:
    return CipherState(hashlib.sha256(secret + ephemeral + public).digest())
