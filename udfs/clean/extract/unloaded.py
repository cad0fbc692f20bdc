"""Signs in a page's markup that some of its policy was to be loaded later, and was not saved with it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from smallprint.udfs.clean.completeness import empty_sections
from smallprint.udfs.text.blocks import Block, tidy

_POLICY_EMBED = re.compile(
    r"termly\.io/(?:embed-policy|embed/|document|policy-viewer)|termageddon|otnotice|getterms.*embed"
    r"|enzuzo\.com/(?:__enzuzo|scripts/(?:privacy|policy))|iubenda\.com/(?:api/)?privacy-policy|policymanager"
)
_EMBEDDED_FILE = re.compile(r"privacy|polic(?:y|ies)|ccpa|\.pdf\b|docs\.google\.com/(?:doc|viewer|gview)", re.I)
_HOST = re.compile(r"^(?:https?:)?//(?!docs\.google)[^/]*")
_PLACEHOLDER_NAME = re.compile(r"polic(?:y|ies)|privacy|otnotice|legal|termly-embed|ccpa", re.I)
_OTHER_PURPOSE = re.compile(r"cookie|consent|banner|modal|popup|overlay|icon|link|button|btn|badge|seal|hero|bg", re.I)
_LOADED_FROM = ("data-load", "data-include", "data-remote", "data-content-url", "hx-get", "w3-include-html")
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_CONTROLS = '[aria-expanded], [aria-controls], summary, [role="tab"], [data-toggle], [data-bs-toggle]'
_CANDIDATES = ", ".join(("iframe[src], embed[src], object[data]", *(f"div[{name}]" for name in _LOADED_FROM)))
_TOPIC = re.compile(
    r"\brights?\b|\binformation\b|\bdata\b|californi|ccpa|collect|sharing|disclos|retention|residents|requests?\b"
    r"|\b(?:how|what|why|who|when)\b.* we\b|your choices",
    re.I,
)
_OPENS_A_DIALOG = re.compile(r"do not (?:sell|share)|cookie|settings|preferences|privacy choices|limit the use", re.I)
_OUTSIDE = ("nav", "header", "footer")


def unloaded_part(tree: LexborHTMLParser, blocks: list[Block]) -> str | None:
    """Say which collapsed sections or embedded files of a page were not saved, if any."""
    if labels := _empty_panels(tree, blocks):
        return empty_sections(labels)
    for node in tree.css(_CANDIDATES):
        attributes = node.attributes
        address = next(filter(None, map(attributes.get, ("src", "data", *_LOADED_FROM))), "").partition("#")[0]
        path = address.partition("?")[0]
        is_policy = _POLICY_EMBED.search(path) or _EMBEDDED_FILE.search(_HOST.sub("", path))
        if not is_policy or _OTHER_PURPOSE.search(path) or re.search(r"\.(?:jpe?g|png|svg|webp|gif)\b|^data:", path):
            continue
        if (node.tag != "div" or _is_empty(node)) and not _is_outside(node) and not _is_hidden(attributes):
            return f"part of it is loaded from {path[:100]}, which was not saved; save and scan that address"
    return None


def has_placeholder(tree: LexborHTMLParser) -> bool:
    """Return whether an empty element waits for a script to fill it with a policy. Ask only of a short page."""
    scripts = [script.attributes.get("src") or "" for script in tree.tags("script")]
    if any(map(_POLICY_EMBED.search, scripts)) or tree.css_first("a.iub-body-embed"):
        return True
    for node in tree.css("div, section, article") if scripts else ():
        named = " ".join(f"{key} {value}" for key, value in node.attributes.items() if key != "style")
        if _PLACEHOLDER_NAME.search(named) and not _OTHER_PURPOSE.search(named):
            is_mount = "id" in node.attrs or "data-" in named or "embed" in named
            if is_mount and _is_empty(node) and not _is_outside(node):
                return True
    return False


def _empty_panels(tree: LexborHTMLParser, blocks: list[Block]) -> list[str]:
    controls = {tidy(node.text()[:1000]): node for node in tree.css(_CONTROLS)}
    topical = {label for label in controls if len(label) < 120 and _TOPIC.search(label)}
    if not topical:
        return []
    following: dict[str, list[Block | None]] = {}
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.text in topical and block.kind != "dialog":
            following.setdefault(block.text, []).append(after)
    empty = []
    for label, afters in following.items():
        control = controls[label]
        if _OPENS_A_DIALOG.search(label) or _is_outside(control) or "aria-haspopup" in control.attrs:
            continue
        has_text = [bool(after and after.kind != "heading" and after.text not in controls) for after in afters]
        panel = _panel_of(control, tree)
        if len(afters) > 1 and any(has_text):  # It is a heading somewhere else, too.
            continue
        if _is_empty(panel, label) if panel else not any(has_text) and _is_closed(control):
            empty.append(label)
    return empty


def _panel_of(control: LexborNode, tree: LexborHTMLParser) -> LexborNode | None:
    if control.tag == "summary":
        return control.parent
    for name in _TARGETS:
        target = (control.attributes.get(name) or "").removeprefix("#")
        if re.fullmatch(r"[\w:.-]+", target) and (panel := tree.css_first(f'[id="{target}"]')):
            return panel if panel.tag not in ("a", "span") else None
    return None


def _is_closed(control: LexborNode) -> bool:
    attributes = control.attributes
    leads_away = not (attributes.get("href") or "#").startswith(("#", "javascript"))
    return not leads_away and "false" in (attributes.get("aria-expanded"), attributes.get("aria-selected"))


def _is_empty(node: LexborNode, label: str = "") -> bool:
    text = tidy(node.text()).removeprefix(label).strip(" .…").lower()
    return text in ("", "loading", "please wait") and not node.css_first("template")


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    style = (attributes.get("style") or "").replace(" ", "")
    return attributes.get("width") in ("0", "1") or "display:none" in style or "hidden" in attributes


def _is_outside(node: LexborNode) -> bool:
    """Whether it lies in the site's menus, rather than in the page's content."""
    above = node.parent
    while above and above.tag not in ("main", "article", "section", "body"):
        if above.tag in _OUTSIDE or above.attributes.get("role") in ("navigation", "menu", "menubar", "dialog"):
            return True
        above = above.parent
    return False
