"""Web addresses as people write them, and the network addresses that a crawl must stay out of."""

import ipaddress
import re
from urllib.parse import quote, urlsplit, urlunsplit

from smallprint.udfs.clean.sites import registrable_domain

_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|[0-9a-f:.]+")
_HOLDS_IPV4 = [ipaddress.ip_network(prefix) for prefix in ("64:ff9b::/96", "::ffff:0:0/96", "::/96")]


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if any(parsed in network for network in _HOLDS_IPV4):
            return is_public(str(ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF)))
        if parsed.sixtofour or parsed.teredo or parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved


def web_url(text: str) -> str | None:
    """Return an http or https address in ASCII and without its fragment, and None for anything else."""
    try:
        parts = urlsplit(text.strip())
        host, port = (parts.hostname or "").rstrip(".").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or "@" in parts.netloc or not _HOST.fullmatch(host):
        return None
    place = (f"[{host}]" if ":" in host else host) + (
        f":{port}" if port not in (None, 80 if parts.scheme == "http" else 443) else ""
    )
    path, query = (quote(part, "/%:@!$&'()*+,;=?~[]", errors="replace") for part in (parts.path or "/", parts.query))
    return urlunsplit((parts.scheme, place, path, query, ""))


def starting_urls(given: str) -> list[str]:
    """Return the URLs to try for an entry of the site list, in order. Empty if it is no domain or URL."""
    if "://" in given:
        return [url] if (url := web_url(given)) else []
    secure = web_url(f"https://{given}")
    if not secure or not re.search(r"[.:]", urlsplit(secure).netloc):
        return []
    with_www = (
        [f"https://www.{given}"]
        if urlsplit(secure).netloc == owner_of(secure) and not re.search(r"\d$", owner_of(secure))
        else []
    )
    return list(filter(None, map(web_url, (secure, *with_www, f"http://{given}"))))


def owner_of(url: str) -> str:
    """The registrable domain, with the port if the URL names one."""
    parts = urlsplit(url)
    return registrable_domain(parts.hostname or "") + (f":{parts.port}" if parts.port else "")
