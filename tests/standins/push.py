"""A push service as strict as Apple's, and the browsers behind it (RFC 8030, 8291 and 8292).

It shares no code with the sender: it decrypts and verifies from the primitives.
"""

import asyncio
import json
import os
import re
import threading
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.harness import eventually
from tests.standins.model import Refusal, check
from tests.standins.serve import serve

_SUBJECT = re.compile(r"(?:mailto:[^@\s]+@|https://)(?:[\w-]+\.)+([a-z]+)")


def encode(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def decode(text):
    return urlsafe_b64decode(text + "==")


def public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


@dataclass
class Push:
    data: dict
    headers: dict
    claims: dict


class Device:
    def __init__(self, endpoint, server_key):
        self.endpoint = endpoint
        self.server_key = server_key
        self.pushes = []
        self.tries = 0
        # Statuses to answer with, before pushes are taken again.
        self.failures = deque()
        # Cleared, it holds each request.
        self.open = threading.Event()
        self.open.set()
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._point = self._key.public_key().public_bytes(
            Encoding.X962, PublicFormat.UncompressedPoint
        )
        self._auth = os.urandom(16)

    @property
    def subscription(self):
        keys = {"p256dh": encode(self._point), "auth": encode(self._auth)}
        return {"endpoint": self.endpoint, "expirationTime": None, "keys": keys}

    @property
    def kinds(self):
        return [each.data["kind"] for each in self.pushes]

    async def wait_for(self, count):
        """The `count`th push."""
        await eventually(lambda: len(self.pushes) >= count)
        return self.pushes[count - 1]

    def decrypt(self, body):
        salt, sender, record = body[:16], body[21 : 21 + body[20]], body[21 + body[20] :]
        assert len(record) <= int.from_bytes(body[16:20]), "there may be only one record"
        shared = self._key.exchange(ec.ECDH(), public_key(sender))
        info = b"WebPush: info\0" + self._point + sender
        secret = HKDF(SHA256(), 32, self._auth, info).derive(shared)
        key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
        nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
        plain = AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0")
        assert plain.endswith(b"\2")
        return json.loads(plain[:-1])


class PushService:
    def __init__(self):
        self.url = ""
        self.devices = {}
        self.refusals = []

    @property
    def host(self):
        """For IRIIS_WEB_ALLOW."""
        return self.url.removeprefix("http://")

    def device(self, server_key):
        name = uuid4().hex
        self.devices[name] = Device(f"{self.url}/push/{name}", server_key)
        return self.devices[name]

    async def receive(self, request):
        device, body = self.devices[request.path_params["name"]], await request.body()
        device.tries += 1
        while not device.open.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        if device.failures:
            return JSONResponse({"reason": "Scripted"}, device.failures.popleft())
        headers = dict(request.headers)
        try:
            claims = self._verify(headers.get("authorization", ""), device)
            check(headers.get("ttl", "").isdigit(), "BadTtl")
            check(
                headers.get("urgency") in (None, "very-low", "low", "normal", "high"), "BadUrgency"
            )
            check(re.fullmatch(r"[\w-]{0,32}", headers.get("topic", "")), "BadWebPushTopic")
            check(headers.get("content-encoding") == "aes128gcm", "BadWebPushRequest")
            check(len(body) <= 4096, "PayloadTooLarge", 413)
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return JSONResponse({"reason": str(refusal)}, refusal.status)
        device.pushes.append(Push(device.decrypt(body), headers, claims))
        return Response(status_code=201)

    def _verify(self, authorization, device):
        given = re.fullmatch(r"vapid t=(([\w-]+)\.([\w-]+))\.([\w-]+), ?k=([\w-]+)", authorization)
        check(given, "BadAuthorizationHeader", 403)
        signed, header, claims, signature, key = given.groups()
        check(key == device.server_key, "VapidPkHashMismatch", 403)
        r, s = int.from_bytes(decode(signature)[:32]), int.from_bytes(decode(signature)[32:])
        try:
            public_key(decode(key)).verify(
                encode_dss_signature(r, s), signed.encode(), ec.ECDSA(SHA256())
            )
        except InvalidSignature:
            raise Refusal("BadJwtToken", 403) from None
        claims = json.loads(decode(claims))
        subject = _SUBJECT.fullmatch(claims.get("sub", ""))
        for condition in (
            json.loads(decode(header))["alg"] == "ES256",
            claims.get("aud") == self.url,
            0 < claims.get("exp", 0) - time.time() <= 24 * 3600,
            subject and subject[1] not in ("localhost", "local", "invalid"),
        ):
            check(condition, "BadJwtToken", 403)
        return claims


@contextmanager
def push_service():
    service = PushService()
    routes = [Route("/push/{name}", service.receive, methods=["POST"])]
    with serve(Starlette(routes=routes)) as service.url:
        yield service
        for device in service.devices.values():
            device.open.set()
