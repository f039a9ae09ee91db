"""Which calls go through the proxy that the environment names."""

from ipaddress import ip_address
from typing import Any


def proxy_options(url: str) -> dict[str, Any]:
    """Options for an httpx2 client that calls only `url`. A proxy would take this computer's address for its own."""
    from ssl import PROTOCOL_TLS_CLIENT, SSLContext
    from urllib.request import getproxies, proxy_bypass

    import httpx2

    address, proxies = httpx2.URL(url), getproxies()
    if _is_this_computer(address.host):
        proxy = None
    elif any(proxy.startswith("socks://") for proxy in proxies.values()):
        # Desktops write SOCKS 5 in this way, and httpx2 refuses it even where another proxy would be used.
        chosen = proxies.get(address.scheme) or proxies.get("all")
        proxy = chosen.replace("socks://", "socks5://") if chosen and not proxy_bypass(address.host) else None
    else:
        return {}
    # A client that is given its transport reads no proxy from the environment, and still reads the certificates.
    # Those are slow to read, and a direct call without TLS needs none: it gets a context that trusts nobody.
    verify = SSLContext(PROTOCOL_TLS_CLIENT) if address.scheme == "http" and not proxy else True
    limits = httpx2.Limits(max_connections=None)
    return {"transport": httpx2.AsyncHTTPTransport(verify, proxy=proxy, limits=limits)}


def _is_this_computer(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.removesuffix(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
