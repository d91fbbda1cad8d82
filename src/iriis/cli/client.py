"""The command line's side of the API."""

import json
import ssl
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import httpx2

from iriis.core.errors import IriisError, UnavailableError
from iriis.core.events import LAST_EVENTS
from iriis.core.running import address_of, find_running, home_key
from iriis.core.settings import Settings
from iriis.core.text import clean_json
from iriis.core.tls import trusting_only
from iriis.core.watching import FileWatch

_RECONNECT_SECONDS = 60


@dataclass(frozen=True)
class Received:
    name: str
    data: dict[str, Any]


class Api:
    def __init__(self, settings: Settings) -> None:
        running = find_running(settings)
        port_given = "port" in settings.model_fields_set
        if running and port_given and not running.address.endswith(f":{settings.port}"):
            running = None
        self.address = running.address if running else address_of(settings)
        self._certificate = running.certificate if running else settings.certificate
        self._renewal = FileWatch([self._certificate] if self._certificate else [], quiet_seconds=0)
        self._key = home_key(settings) or next(iter(settings.keys), None)
        self._client: httpx2.Client | None = None

    @property
    def _http(self) -> httpx2.Client:
        # A chat may stay open across a renewal of the certificate.
        if self._renewal.changed() or not self._client:
            self._client = httpx2.Client(
                base_url=self.address,
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx2.Timeout(30, connect=3),
                verify=trusting_only(self._certificate) if self._certificate else True,
                trust_env=False,  # The key must not go through a proxy.
            )
        return self._client

    def call(self, method: str, path: str, body: Any = None, **query: str | int) -> Any:
        try:
            response = self._http.request(method, path, json=body, params=query)
        except httpx2.TransportError as error:
            raise self._unreachable(error) from None
        _check(response)
        return response.json() if response.content else None

    def upload(self, path: str, files: Sequence[tuple[str, IO[bytes]]]) -> Any:
        """Waits for the answer however long the work takes."""
        parts, patient = [("file", each) for each in files], httpx2.Timeout(None, connect=3)
        try:
            response = self._http.post(path, files=parts, timeout=patient)
        except httpx2.TransportError as error:
            raise self._unreachable(error) from None
        _check(response)
        return response.json()

    def download(self, path: str) -> Iterator[bytes]:
        try:
            with self._http.stream("GET", path) as response:
                _check(response)
                yield from response.iter_bytes()
        except httpx2.ConnectError as error:
            raise self._unreachable(error) from None
        except httpx2.TransportError:
            raise UnavailableError("Iriis stopped before the end. Try again.") from None

    def chat(self, turn: str, conversation: str, text: str) -> Iterator[Received]:
        """A turn's events, picked up again if the connection drops or Iriis restarts."""
        body = clean_json({"id": turn, "conversation": conversation, "text": text})
        last_id, lost_at, cause = "", None, "Iriis stopped answering."
        while True:
            try:
                headers = {"Last-Event-ID": last_id}
                with self._http.stream("POST", "/api/chat", json=body, headers=headers) as response:
                    _check(response)
                    for event in httpx2.EventSource(response):
                        last_id, lost_at = event.id, None
                        yield Received(event.event, json.loads(event.data))
                        if event.event in LAST_EVENTS:
                            return
            except httpx2.ConnectError as error:
                if not last_id and not lost_at:
                    raise self._unreachable(error) from None
            except UnavailableError as error:
                cause = str(error)
            except httpx2.TransportError:
                pass
            if lost_at is None:
                lost_at = time.monotonic()
                yield Received("status", {"text": "Reconnecting to Iriis"})
            elif time.monotonic() - lost_at > _RECONNECT_SECONDS:
                raise UnavailableError(
                    f"{cause} A message that Iriis had taken is finished once it is back; "
                    "`iriis doctor` says what is wrong."
                )
            time.sleep(0.5)

    def _unreachable(self, error: BaseException) -> UnavailableError:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return UnavailableError(
                f"The certificate at {self.address} is refused ({cause.verify_message}). It must "
                f"be the one in {self._certificate}, and in date. Renew it, or restart Iriis."
            )
        return UnavailableError(
            f"Iriis does not answer at {self.address}. Start it with `iriis up`, or set "
            "IRIIS_HOME to the home of the one that is running."
        )


def _check(response: httpx2.Response) -> None:
    if response.is_success:
        return
    response.read()
    try:
        detail = str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        detail = f"{response.url} answered {response.status_code}. Is that Iriis's port?"
    raise (UnavailableError if response.status_code == 503 else IriisError)(detail)
