"""Consent dialogs that no markup shows, as in a page saved as text. They are known by their buttons."""

import re

from smallprint.udfs.text.blocks import Block

_SWITCH = re.compile(
    r"(?:always (?:active|enabled|on)|confirm my choices|save (?:&|and) accept|enable or disable cookies"
    r"|save (?:my )?(?:settings|preferences|choices))$"
)
_SWITCH_ENDS = ("active", "enabled", "on", "choices", "accept", "cookies", "settings", "preferences")
_TITLE = re.compile(
    r"(?:close|×)? ?(?:privacy overview|(?:privacy|cookie) preferences? cent(?:er|re)|manage (?:cookie )?consent"
    r"|(?:cookie|consent) (?:settings|preferences)|customi[sz]e consent preferences|close gdpr cookie settings"
    r"|(?:opt.out|privacy|manage(?: your| my)?(?: consent| cookie| privacy)?) (?:preferences|settings)"
    r"|(?:do not sell(?: or share)? my personal (?:information|data)|your privacy choices))"
)
_OF_A_DIALOG = re.compile(r"cookie|toggle|switch", re.I)
_OF_AN_OPT_OUT = re.compile(r"opt.out of (?:the |our )?(?:sale|selling|sharing|targeted)", re.I)
_BUTTON = r"(?:i |yes, i )?(?:accept|agree|allow|reject|decline|got it|ok|okay|understand)(?: all)?(?: cookies)?!?"
_BUTTONS = re.compile(rf"(?:(?:{_BUTTON}|(?:cookie )?settings|(?:read|learn) more|more info\w*|close|×)[ |]*)+", re.I)
_BANNER = re.compile(r"\b(?:uses?|using) cookies\b", re.I)
_REACH = 40
_EDGE = 30


def mark_dialogs(blocks: list[Block]) -> None:
    marked = 0
    for at, label in [(at, block.text.lower()) for at, block in enumerate(blocks) if 8 < len(block.text) < 60]:
        if label.endswith(_SWITCH_ENDS) and at >= marked and _SWITCH.search(label):
            marked = _mark_settings(blocks, at)
    for at in {*range(min(_EDGE, len(blocks))), *range(max(len(blocks) - _EDGE, 0), len(blocks))}:
        text = blocks[at].text
        if "ookies" in text and _is_banner(text, blocks[at + 1].text if at + 1 < len(blocks) else ""):
            blocks[at].kind = "dialog"


def _mark_settings(blocks: list[Block], switch: int) -> int:
    """Mark the dialog around a switch, from its title to its last words on cookies. Return where it ends."""
    start, offers_opt_out = None, False
    for at in range(switch - 1, max(switch - _REACH, -1), -1):
        if _is_policy_prose(blocks[at]):
            # An opt-out that names no cookie is the dialog's only below the nearest title. Above, it is the policy's.
            if start is not None or not _OF_AN_OPT_OUT.search(blocks[at].text):
                break
            offers_opt_out = True
        if _TITLE.fullmatch(blocks[at].text.lower()):
            start = at
            if offers_opt_out:
                break
    if start is None:
        return switch
    end = switch + 1
    for at in range(switch + 1, len(blocks)):
        block = blocks[at]
        if _is_policy_prose(block) or at - end > 8:
            break
        if block.is_prose or _SWITCH.search(block.text.lower()):
            end = at + 1
    for block in blocks[start:end]:
        block.kind = "dialog"
    return end


def _is_policy_prose(block: Block) -> bool:
    return block.is_prose and not _OF_A_DIALOG.search(block.text)


def _is_banner(text: str, following: str) -> bool:
    if len(text) > 600 or not _BANNER.search(text):
        return False
    after_last_sentence = text.rpartition(".")[2].strip() if "." in text else ""
    labels = (label for label in (after_last_sentence, following) if len(label) < 60 and text[-1] != ":")
    return any(_BUTTONS.match(label) and re.search(rf"^{_BUTTON}\b|{_BUTTON}$|ACCEPT", label, re.I) for label in labels)
