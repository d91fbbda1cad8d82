"""The address at which a phone is most likely to reach the app."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

from iriis.core.running import address_of
from iriis.core.settings import Settings
from iriis.store import push
from iriis.store.database import Db

# Networks of containers and virtual machines, which no phone is on.
_INTERNAL = ("docker", "br-", "veth", "virbr", "vmnet", "podman", "cni")


async def best_address(db: Db, settings: Settings) -> str:
    if settings.public_url:
        return settings.public_url
    for each in reversed(await push.subscriptions(db)):
        if each.origin and not is_loopback(each.origin):
            return each.origin
    if settings.host in ("0.0.0.0", "::") and (host := _on_the_network()):
        return address_of(settings.model_copy(update={"host": host}))
    return address_of(settings)


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.rpartition(".")[2] == "localhost"


def _on_the_network() -> str | None:
    for interface, addresses in psutil.net_if_addrs().items():
        for each in addresses:
            if each.family == socket.AF_INET and not interface.startswith(_INTERNAL):
                address = ip_address(each.address)
                if not address.is_loopback and not address.is_link_local:
                    return each.address
    return None
