"""Drops a page's furniture: menus, footers and cookie dialogs. In doubt text stays, lest a loss become a false gap."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from smallprint.udfs.clean.extract import margins
from smallprint.udfs.text.blocks import Block
from smallprint.udfs.text.dates import is_dated_line

_ROLES = {
    "nav": "menu",
    "navigation": "menu",
    "menubar": "menu",
    "footer": "footer",
    "contentinfo": "footer",
    "header": "header",
    "banner": "header",
    "dialog": "dialog",
    "alertdialog": "dialog",
    "aside": "sidebar",
    "complementary": "sidebar",
    "article": "article",
}
_NAMES = re.compile(
    r"(?<![\w-])(?:"
    r"(?P<consent_tool>onetrust-(?:consent|banner|pc)-sdk|cybotcookiebotdialog|osano-cm-window|truste-consent-track"
    r"|cookie-law-info-bar|clisettingspopup|cky-(?:consent-container|modal)|cmplz-cookiebanner|didomi-host"
    r"|qc-cmp2-container|usercentrics-root|hs-eu-cookie-confirmation|moove_gdpr_cookie_\w+|cc-window"
    r"|iubenda-cs-banner|termly-code-snippet-support|borlabscookiebox|cookiescript_injected|klaro|ketch-banner"
    r"|lanyard_root|transcend-consent-manager|sp_message_container_\w+|_evidon[-_]banner|shopify-pc__(?:banner|prefs)"
    r"|tarteaucitronroot|axeptio_overlay|ketch-modal|cmpbox|ccc-module|fc-consent-root|cc-main)"
    r"|(?P<dialog>[\w-]{0,30}(?:cookie|consent|gdpr|privacy[-_]?(?:pref|choices|banner|popup|modal)"
    r"|(?:ccpa|opt[-_]?out|do[-_]?not[-_]?sell)[-_]{0,2}(?:banner|popup|modal|dialog))[\w-]{0,30})"
    r"|(?P<footer>(?:(?:site|page|global|main)[-_]{0,2})?footer(?:[-_]{0,2}(?:links|nav|menu|wrap|wrapper|bottom))?)"
    r"|(?P<sidebar>sidebar|widget-area|(?:related|recent|latest|popular)[-_](?:posts|articles|news|stories)|comments)"
    r"|(?P<menu>navbar|breadcrumbs?|(?:main|mega|top|primary|mobile|sub|site)[-_]?(?:nav|navigation|menu))"
    r")(?![\w-])"
)
_CONSENT_BUTTON = re.compile(
    r"(?:i |yes, i )?(?:accept|agree|allow|reject|decline|deny|got it|ok|okay|understand)\b"
    r"|(?:confirm|save|submit)(?: my| your)? (?:choices?|preferences|settings|selection)|(?:only )?necessary"
    r"|(?:save|confirm|apply)(?: changes)?$",
    re.I,
)
_POLICY_WORDS = re.compile(r"personal (?:information|data)|right to", re.I)
_PRIVACY_WORDS = re.compile(
    r"personal (?:information|data)|(?<!reserve )the right (?:not )?to|your (?:information|data)\b"
    r"|\bwe (?:may |also |do not )?(?:collect|disclose|retain)|(?:privacy|these|your) rights"
)
_OF_CONSENT = re.compile(r"cookie|tracking technolog|toggle|opt.out of (?:the |our )?(?:sale|selling|sharing|targeted)")
_GRANTS_A_RIGHT = re.compile(r"right to (?:request|know|delet|correct|access)|categories of personal", re.I)
_DO_NOT_SELL = re.compile(
    r"\W*(?:(?:ca|california)\b[\w ]{0,20}\W+)?"
    r"(?:do(?: not|n['’]t) (?:sell|share)(?:(?: or |/)(?:share|sell))?(?: my (?:personal )?(?:info\w*|data))?"
    r"|your (?:california )?privacy choices)\W*",
    re.I,
)
# A cookie dialog this long describes the site's cookies. Its prose is kept for readers, but never judged.
_COOKIE_SETTINGS_PROSE = 800
BESIDE = ("sidebar", "article")
"""Kinds of region whose text always stays. Only their dates may be another text's."""
_LABEL_LENGTH = 40


@dataclass(slots=True)
class PageRegion:
    """An element that may be furniture, with the blocks in it that no region inside it holds."""

    kind: str
    in_content: bool
    outer: "PageRegion | None"
    blocks: list[Block] = field(default_factory=list)
    prose: int = 0
    """Characters of prose, those of inner regions included."""
    asks_consent: bool = False
    is_about_consent: bool = False
    grants_rights: bool = False
    furniture: "PageRegion | None" = None
    """The outermost region around this one, or itself, that proved to be furniture."""

    def add(self, block: Block) -> None:
        self.blocks.append(block)
        self.prose += len(block.text) * block.is_prose
        if self.kind == "dialog":
            self.is_about_consent |= bool(_OF_CONSENT.search(block.text.lower()))
            self.grants_rights |= bool(_GRANTS_A_RIGHT.search(block.text))

    def add_control(self, label: str) -> None:
        self.asks_consent |= len(label) < _LABEL_LENGTH and bool(_CONSENT_BUTTON.match(label))

    def close(self) -> None:
        if self.outer:
            self.outer.prose += self.prose
            if self.kind != "consent_tool" and self.outer.kind == "dialog":
                self.outer.asks_consent |= self.asks_consent
                self.outer.is_about_consent |= self.is_about_consent
                self.outer.grants_rights |= self.grants_rights


def region_kind(tag: str, attributes: dict[str, str | None]) -> str | None:
    """Return what an element's tag, role, id or class says that it is, such as `menu` or `dialog`."""
    by_role = _ROLES.get(attributes["role"] or "") if "role" in attributes else None
    kind = by_role if by_role and tag in ("aside", "article") else _ROLES.get(tag, by_role)
    named = _kind_named(attributes["id"]) if "id" in attributes else None
    if not named and "class" in attributes:
        named = _kind_named(attributes["class"])
    return named if named == "consent_tool" or (named and kind in BESIDE) else kind or named


@lru_cache(maxsize=20_000)
def _kind_named(names: str | None) -> str | None:
    """Return the kind of region that an id or a list of classes names. Lists and single names are both cached."""
    if len(each := (names or "").split()) != 1:
        return next(filter(None, map(_kind_named, each)), None)
    return match.lastgroup if (match := _NAMES.search(each[0].lower())) else None


def is_only_labels(pieces: list[str]) -> bool:
    """Whether the pieces of text in a menu or footer are sure to be dropped, so that it need not be walked."""
    return max(map(len, pieces)) < _LABEL_LENGTH and not is_dated_line(" ".join(pieces))


def without_regions(blocks: list[Block], regions: list[PageRegion]) -> list[Block]:
    """Drop the blocks of the regions that are furniture. `regions` are in the order in which they opened."""
    prose = sum(len(block.text) for block in blocks if block.is_prose)
    prose -= sum(region.prose for region in regions if _is_outermost_tool(region))
    dropped: set[int] = set()
    dated: list[tuple[Block, str, list[Block]]] = []
    for region in regions:
        inherited = region.outer.furniture if region.outer else None
        furniture = region.furniture = inherited or (region if _is_furniture(region, prose) else None)
        if furniture and furniture.kind in ("consent_tool", "dialog"):
            for block in region.blocks:
                if furniture.prose >= _COOKIE_SETTINGS_PROSE and not block.linked and len(block.text) >= _LABEL_LENGTH:
                    block.kind = "dialog"
                else:
                    dropped.add(id(block))
            continue
        dropped.update(id(block) for block in region.blocks if furniture or _is_stray_link(block, region, prose))
        margin = (margins.FOOTER if furniture.kind == "footer" else margins.HEADER) if furniture else None
        if margin or _is_beside_the_policy(region, prose):
            for line, parts in margins.dated_lines(region.blocks):
                if margin or line.text.count(" ") < 9:
                    dropped.update(map(id, parts))
                    if not _is_teaser(region):
                        dated.append((line, margin or margins.SIDEBAR, parts))
    if dated and margins.has_date_line([block for block in blocks if id(block) not in dropped]):
        dated = [each for each in dated if margins.names_the_policy(each[0])]
    marked = {id(parts[0]): margins.in_margin(line, margin) for line, margin, parts in dated}
    return [marked.get(id(block), block) for block in blocks if id(block) not in dropped or id(block) in marked]


def _is_outermost_tool(region: PageRegion) -> bool:
    return region.kind == "consent_tool" and (not region.outer or region.outer.kind in BESIDE)


def _is_beside_the_policy(region: PageRegion, page_prose: int) -> bool:
    if region.kind not in BESIDE or region.prose > page_prose / 4:
        return False
    return region.kind == "sidebar" or _is_teaser(region)


def _is_teaser(region: PageRegion) -> bool:
    """Return whether a region presents another article: it stands in a sidebar, or its headline is a link."""
    if region.kind == "article" and region.outer and region.outer.kind == "sidebar":
        return True
    headlines = [block for block in region.blocks if block.linked and block.kind == "heading"]
    return region.kind in BESIDE and any("privacy" not in block.text.lower() for block in headlines)


def _is_furniture(region: PageRegion, page_prose: int) -> bool:
    if region.kind == "consent_tool":
        return True
    if region.kind == "dialog":
        if not (region.asks_consent and region.is_about_consent):
            return False
        # Some sites show their whole policy in a dialog.
        is_beside_policy = region.prose < page_prose - 1000 and region.prose < 8000
        return region.prose < 2000 or (is_beside_policy and not region.grants_rights)
    if region.kind in BESIDE:
        return False
    # An unclosed <nav> can hold the whole policy.
    if region.kind == "header" or region.prose > max(page_prose / 2, 300) or region.prose == page_prose > 0:
        return False
    if region.in_content and region.prose:
        return False
    return sum(len(block.text) for block in region.blocks if block.is_prose and _POLICY_WORDS.search(block.text)) < 1000


def _is_stray_link(block: Block, region: PageRegion, page_prose: int) -> bool:
    if not block.linked or block.kind == "heading" or region.kind in ("dialog", *BESIDE):
        return False
    if region.prose > page_prose / 2:
        return False
    return not region.in_content or region.kind == "footer"


def speaks_of_privacy(text: str) -> bool:
    return bool(_PRIVACY_WORDS.search(text.lower()))


def is_statement(link: str) -> bool:
    """Whether the words of a link are a sentence addressed to the reader, and so policy text like any other."""
    if link.count(" ") < 5:
        return False
    return link.startswith(("You ", "We ", "The right ", "Right to ")) or (link[-1] in ".;" and speaks_of_privacy(link))


def is_do_not_sell_link(label: str) -> bool:
    return len(label) < 90 and bool(_DO_NOT_SELL.fullmatch(label))
