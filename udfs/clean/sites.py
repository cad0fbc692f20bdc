"""Whose policy a document is, and when it was captured, from its address."""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

POLICY_HOSTS = frozenset(
    "iubenda.com termly.io termsfeed.com privacypolicies.com freeprivacypolicy.com privacypolicygenerator.info "
    "privacypolicyonline.com getterms.io termageddon.com websitepolicies.com privacy-policy-template.com "
    "generateprivacypolicy.com flycricket.io enzuzo.com onetrust.com trustarc.com truste.com cookielaw.org "
    "docs.google.com sites.google.com drive.google.com notion.site notion.so s3.amazonaws.com archive.org".split()
)
"""Domains that publish other businesses' policies."""
_WAYBACK = re.compile(r"https?://web\.archive\.org/web/(\d{8})\d*(?:\w\w_)?/(.+)")


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def site_of(url: str | None) -> str | None:
    """Return a URL's registrable domain, or None if that publishes other businesses' policies."""
    if not url:
        return None
    url = original_url(url)
    try:
        host = (urlsplit(url if "//" in url else f"//{url}").hostname or "").rstrip(".")
    except ValueError:
        return None
    labels = host.split(".")
    if not host or any(".".join(labels[start:]) in POLICY_HOSTS for start in range(len(labels))):
        return None
    return registrable_domain(host)


def original_url(url: str) -> str:
    """Return the page's own address in a Wayback Machine address, which may quote it, and any other as it is."""
    if not (archived := _WAYBACK.match(url)):
        return url
    return unquote(archived[2]) if re.match("https?%3A", archived[2], re.I) else archived[2]


def registrable_domain(host: str) -> str:
    return host if host.rpartition(".")[2].isdigit() or ":" in host else _suffixes().privatesuffix(host) or host


def file_stem(site: str) -> str:
    """Return a site's name in a form that is safe in any path or URL. Two sites may share one."""
    return re.sub("[^a-z0-9]+", "-", site.lower())[-60:].strip("-")


def site_key(name: str) -> str:
    """Return the key by which sites are compared, which ignores case, scheme and `www.`."""
    return re.sub(r"^(?:https?://)?(?:www\.)?", "", " ".join(normalize("NFC", name).lower().split())).rstrip("/")


def known_as(site: str | None, aliases: Mapping[str, str]) -> str | None:
    """Return the name that the user's aliases give a site, or else its own."""
    return site and aliases.get(site_key(site), site)


def archived_on(url: str | None) -> date | None:
    """Return the capture date in a Wayback Machine address."""
    return _day(archived[1]) if (archived := _WAYBACK.match(url or "")) else None


def is_domain(name: str) -> bool:
    """Whether a name in a path is the domain of a business."""
    has_suffix = name.lower().endswith((".example", ".test")) or _suffixes().publicsuffix(name, accept_unknown=False)
    return bool(has_suffix and site_of(name))


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None
