"""Serving HTTPS from certificate files, and reaching that server from this machine."""

import logging
import re
import ssl
from pathlib import Path

from iriis.core.errors import SettingsError
from iriis.core.settings import Settings
from iriis.core.watching import FileWatch

log = logging.getLogger(__name__)

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def server_context(settings: Settings) -> ssl.SSLContext | None:
    """None without certificate files. With them, each new connection gets their latest state."""
    if not settings.tls_cert and not settings.tls_key:
        return None
    if not settings.certificate or not settings.tls_key:
        raise SettingsError("HTTPS needs both IRIIS_TLS_CERT and IRIIS_TLS_KEY. Set both, or none.")
    files = settings.certificate, settings.home / settings.tls_key
    watch = FileWatch(files, quiet_seconds=0)
    listening = latest = _load(*files)

    def on_handshake(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        nonlocal latest
        if watch.changed():
            try:
                latest = _load(*files)
            except SettingsError as error:  # Perhaps only one of the two has been replaced yet.
                log.warning("The earlier certificate stays in use. %s", error)
        connection.context = latest

    listening.sni_callback = on_handshake
    return listening


def trusting_only(certificate: Path) -> ssl.SSLContext:
    """Accepts the holder of this very certificate, whichever host it names."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    # Only the first. The rest of the file are issuers, who vouch for other servers too.
    first = _CERTIFICATE.search(_read("IRIIS_TLS_CERT", certificate))
    try:
        context.load_verify_locations(cadata=first[0] if first else "none")
    except (ssl.SSLError, TypeError):
        raise SettingsError(
            f"IRIIS_TLS_CERT is {certificate}, which holds no certificate. "
            "Give a PEM file, such as fullchain.pem."
        ) from None
    return context


def _load(certificate: Path, key: Path) -> ssl.SSLContext:
    def no_password() -> str:  # Else OpenSSL would ask on the terminal.
        raise SettingsError(
            f"IRIIS_TLS_KEY is {key}, which is encrypted. "
            "Make a plain copy with `openssl pkey -in FILE -out COPY`, and give that."
        )

    # OpenSSL would not say which of the files is at fault.
    trusting_only(certificate)
    if "PRIVATE KEY-----" not in _read("IRIIS_TLS_KEY", key):
        raise SettingsError(
            f"IRIIS_TLS_KEY is {key}, which holds no private key. "
            "Give a PEM file, such as privkey.pem."
        )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, no_password)
    except OSError as error:
        reason = getattr(error, "reason", None)
        mismatched = reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED")
        fault = "do not belong together" if mismatched else f"cannot be used ({reason or error})"
        raise SettingsError(
            f"The certificate {certificate} and the key {key} {fault}. "
            "Set IRIIS_TLS_CERT and IRIIS_TLS_KEY to a pair that was issued together."
        ) from None
    return context


def _read(variable: str, path: Path) -> str:
    try:
        return path.read_text(encoding="ascii", errors="replace")
    except OSError as error:
        raise SettingsError(
            f"{variable} is {path}: {error.strerror}. Give a file that this user can read."
        ) from None
