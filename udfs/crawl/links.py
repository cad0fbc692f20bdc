"""Finds the links to a site's policy and to its California notice."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from smallprint.conf.language import load_languages, without_accents
from smallprint.udfs.crawl.addresses import owner_of, web_url

_IN_OTHER_LANGUAGES = "|".join(
    re.escape(without_accents(link)) for language in load_languages().values() for link in language.policy_links
)
_POLICY = re.compile(f"privacy|data (?:protection|policy)|{_IN_OTHER_LANGUAGES}")
_STATE = re.compile(
    r"california|\bccpa|\bcpra|\bca (?:privacy|notice|resident)|state (?:privacy|specific)|notice at collection"
)
_STATE_PAPER = re.compile(r"privacy|notice|ccpa|cpra|rights|resident|supplement|disclosure|addendum")
_HUB = re.compile(r"^(?:legal|policies|legal notices?|notices?|terms (?:and )?policies)$")
_NO_POLICY = re.compile(
    r"do ?not ?(?:sell|share)|opt ?out|privacy (?:choices|settings|preferences|request)"
    r"|cookie (?:settings|preferences)|request form"
    r"|limit the use|supply chain|transparency|prop(?:osition)? 65|unsubscribe|\b(?:log|sign) ?in\b|\bdsar\b"
)
_GENERIC = re.compile(
    r"(?:(?:our|your|the|read|view|new|updated|online|website|full|us|u s|ca|california|ccpa|state|consumer|privacy"
    r"|data|protection|policy|notice|statement|rights|cookies?|and|security"
    r"|terms|center|at|collection|residents|pdf)\b ?)+|" + _IN_OTHER_LANGUAGES
)
_SPEAKS_OF_ANOTHER = re.compile(
    r"recaptcha|hcaptcha|powered by|protected by|provided by|processed by|\btheir\b|\w's$|\bpartner"
)
_VENDORS = frozenset(
    "google.com facebook.com twitter.com x.com linkedin.com youtube.com apple.com microsoft.com cloudflare.com "
    "stripe.com paypal.com hcaptcha.com shopify.com wordpress.org automattic.com akismet.com mailchimp.com adobe.com "
    "aboutads.info networkadvertising.org ca.gov".split()
)
_BEFORE = 80


class Link(NamedTuple):
    url: str
    text: str
    before: str
    """The words that lead up to it."""

    @property
    def kind(self) -> str | None:
        """`policy`, `notice`, or `hub` for a page that may list them."""
        path = plain_words(unquote(urlsplit(self.url).path))
        # "Your Privacy Choices" often leads to the policy itself.
        if _NO_POLICY.search(path) or (
            _NO_POLICY.search(self.text) and not re.search("privacy (?:policy|notice)", path)
        ):
            return None
        is_bare = self.text in ("here", "click here", "this link", "this page")
        for words in (self.text, path, *([plain_words(self.before)] if is_bare else [])):
            if _STATE.search(words) and _STATE_PAPER.search(words):
                return "notice"
        if _POLICY.search(self.text) or _POLICY.search(path):
            return "policy"
        return "hub" if _HUB.match(self.text) else None

    @property
    def is_offered_as_own(self) -> bool:
        """Whether a link to another domain reads as the site's own policy, and not as a vendor's."""
        is_vendors = owner_of(self.url) in _VENDORS and not self.url.startswith(("https://docs.", "https://sites."))
        return bool(_GENERIC.fullmatch(self.text)) and not _SPEAKS_OF_ANOTHER.search(self.before) and not is_vendors

    @property
    def order(self) -> tuple[int, bool, int]:
        """The sort key: policies before notices, plainly worded links first, then short addresses."""
        return ("policy", "notice", "hub").index(self.kind or "hub"), not _GENERIC.fullmatch(self.text), len(self.url)


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", without_accents(text)))


def is_opt_out_page(title: str) -> bool:
    return bool(_NO_POLICY.search(plain_words(title))) and not re.search(
        "privacy (?:policy|notice|statement)", title.lower()
    )


class _Anchors(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.base = ""
        self.found: list[tuple[str, list[str], str]] = []
        self._inside, self._before = False, ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        own = {name: value or "" for name, value in attrs}
        if tag == "base":
            self.base = self.base or own.get("href", "")
        elif tag == "a" and own.get("href"):
            self.found.append((own["href"], [own.get("aria-label") or own.get("title", "")], self._before))
            self._inside = True
        elif tag in ("iframe", "frame") and own.get("src"):
            self.found.append((own["src"], [own.get("title", "")], ""))
        elif tag in ("p", "div", "li", "td", "footer", "nav", "br"):
            self._before = ""

    def handle_endtag(self, tag: str) -> None:
        self._inside &= tag != "a"
        if tag in ("p", "div", "li", "script", "style"):
            self._before = ""

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.found[-1][1].append(data)
        else:
            self._before = (self._before + data)[-_BEFORE:]


def links_of(html: str, url: str) -> Iterator[Link]:
    """Yield a page's links that may lead to a policy, a notice or a list of them."""
    anchors = _Anchors()
    anchors.feed(html)
    for href, (label, *parts), before in anchors.found:
        try:
            target = web_url(urljoin(urljoin(url, anchors.base), href.strip()))
        except ValueError:
            continue
        if (
            target
            and (
                link := Link(
                    target, plain_words(" ".join(parts)) or plain_words(label), before.lower().replace("’", "'").strip()
                )
            ).kind
        ):
            yield link
