"""Encrypting a push so that only its device can read it (RFC 8291)."""

import http_ece  # type: ignore[import-untyped]
from cryptography.hazmat.primitives.asymmetric import ec

_UNCOMPRESSED_BYTES = 65


def is_device_key(point: bytes) -> bool:
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    except ValueError:
        return False
    return len(point) == _UNCOMPRESSED_BYTES


def encrypt(payload: bytes, device_key: bytes, auth: bytes) -> bytes:
    own_key = ec.generate_private_key(ec.SECP256R1())
    return bytes(http_ece.encrypt(payload, private_key=own_key, dh=device_key, auth_secret=auth))
