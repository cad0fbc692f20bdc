"""Signs in a text itself that the policy's body, or part of it, was not captured."""

import re
from itertools import accumulate

from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page
from smallprint.udfs.text.segment import Segment

SAVE_AGAIN = "open it in a browser, expand every section and save the whole page"
_LONGEST_BANNER, _LONGEST_COVER, _LONGEST_OUTLINE = 900, 1500, 4000
"""In characters of prose."""
_POLICY = r"(?:polic(?:y|ies)|notices?|statements?|disclosure)"
_TELLS = r"(?:explains?|describes?|outlines?|sets? out|will inform|tells?|covers|discloses)"
_ANNOUNCES = re.compile(
    rf"\b{_POLICY}\b.{{0,60}}\b(?:below|{_TELLS})\b"
    rf"|\b(?:updated|rewritten|revised|changed|read|view|download|review|see)\b.{{0,40}}\bprivacy {_POLICY}"
)
_WHOLE_IS_ELSEWHERE = re.compile(
    rf"\b(?:view|read|download|see|access)\b.{{0,40}}\b(?:full|complete|entire)\b[\w ]{{0,30}} {_POLICY}"
    r"(?!.*(?:below|google|:$))"
    rf"|\b(?:full|complete|entire)\b[\w ]{{0,30}} {_POLICY}.{{0,30}}\b(?:here|download|available|pdf)"
    rf"|\bhere to (?:view|read|download|see) (?:our|the) privacy {_POLICY}"
    rf"|\bour privacy {_POLICY}.{{0,40}} can be (?:viewed|found|read|downloaded) here"
)
# "How we use your data" names a subject. "We use your data to" says something about it.
_SUBJECT = re.compile(rf"\b(?:how|what|why|whether|the ways?|{_POLICY}\b.{{0,30}} {_TELLS})\b.*")
_PRACTICE = re.compile(
    r"\b(?:collect|gather|shar(?:e|ing)|disclos(?:e|ing)|divulg|sell|sold|rent|retain|stor(?:e|ing)|delet|track|keep"
    r"|kept|record|log(?:s|ged)\b|releas|transfer|pass|giv|process|use[sd]?\b|right to|opt.out|unsubscribe|encrypt"
    r"|confidential|obtain|distribut|contact you|ask|require|hold|held)"
)
_OF_A_BANNER = re.compile(r"(?:uses|use of) cookies|cookies to (?:give|improve|ensure|enhance)")
_PERSONAL = re.compile(r"information|data|details|address|cookies")
_SECTION = re.compile(
    r"\b(?:how|what|why|who|whom|when|where)\b.*\b(?:information|data|cookies|rights|collect|share|disclose)\b"
    r"|\b(?:information|data) (?:that )?we\b|\byour (?:\w+ ){0,2}(?:rights|choices)\b"
    r"|\b(?:uses?|sharing|disclosures?|collection|retention|security|transfers?) of .*(?:information|data)"
    r"|\b(?:information|data) (?:retention|security|sharing|collection|transfers?)\b|changes to (?:this|our|the) p"
    r"|\bcalifornia (?:\w+ )?(?:residents|rights)|\bconsumer rights|children.s privacy"
)
_NUMBER = re.compile(r"^\W*(?:\w{1,3}[.)] ?)?")
_FEWEST_SECTIONS = 4
# WordPress suggests a policy that ends with titles to be filled in, and many sites publish it as it is.
_BLANK_TEMPLATE = "what data breach procedures we have in place"


def no_body(segments: list[Segment], page: Page) -> Refusal | None:
    """Refuse a shell that a script was to fill, and a banner that only announces a policy."""
    if not page.has_placeholder and _has_more_prose(segments, _LONGEST_BANNER):
        return None
    lines = _lines(segments)
    if page.has_placeholder and sum(bool(_PERSONAL.search(line)) for line in _practices(lines)) < 3:
        return Refusal("empty", f"a script loads the policy, which was not saved; {SAVE_AGAIN}")
    sentences = _sentences(lines)
    if sum(map(len, sentences)) > _LONGEST_BANNER or not any(map(_ANNOUNCES.search, sentences)):
        return None
    if not _practices(lines):
        return Refusal("not_policy", "only announces a policy, whose text is missing; save the page that holds it")
    return None


def missing_part(segments: list[Segment], page: Page) -> str | None:
    """Say what is missing from a text that holds only some of its policy, and how to get it."""
    if not page.has_placeholder and _has_more_prose(segments, _LONGEST_OUTLINE):
        return None
    lines = _lines(segments)
    if page.has_placeholder and len(_practices(lines)) < 8:
        return f"a script loads part of the policy, which was not saved; {SAVE_AGAIN}"
    sentences = _sentences(lines)
    prose = sum(map(len, sentences))
    if prose < _LONGEST_COVER and any(map(_WHOLE_IS_ELSEWHERE.search, sentences)):
        return "it says that the whole policy is in another page or file; save and scan that one"
    titles = _bare_titles(segments)
    if len(titles) >= _FEWEST_SECTIONS and prose < 500 * len(titles) and _BLANK_TEMPLATE not in lines:
        return empty_sections(titles)
    return None


def empty_sections(titles: list[str]) -> str:
    named = ", ".join(f'"{title}"' for title in titles[:3]) + " and more" * (len(titles) > 3)
    return f"the text under {named} was not saved; {SAVE_AGAIN}"


def _has_more_prose(segments: list[Segment], most: int) -> bool:
    """Return whether the long segments hold more than `most` characters. It stops counting once they do."""
    lengths = (len(text) for text, _, kind, _ in segments if len(text) > 100 and kind != "dialog")
    return any(total > most for total in accumulate(lengths))


def _lines(segments: list[Segment]) -> list[str]:
    return [each.text.lower() for each in segments if each.kind != "dialog"]


def _sentences(lines: list[str]) -> list[str]:
    return [line for line in lines if len(line) >= 45 and (line[-1] in ".:!" or len(line) > 100)]


def _practices(lines: list[str]) -> list[str]:
    """Return the lines that state a practice, such as collecting or sharing. In doubt a line counts."""
    said = (line for line in lines if line[-1] in ".:;!" or line.count(" ") > 7)
    return [line for line in said if _PRACTICE.search(_SUBJECT.sub("", line)) and not _OF_A_BANNER.search(line)]


def _bare_titles(segments: list[Segment]) -> list[str]:
    """The titles of sections that have no text anywhere, if they are most of the titles."""
    lines = [each.text for each in segments if each.kind not in ("dialog", "cell")]
    bare: list[str] = []
    filled = 0
    is_list = False
    for line, after, further in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=False):
        if _is_text(line):
            is_list = line.endswith(":")
        elif not is_list and line.count(" ") and _SECTION.search(line.lower()):
            has_subtitle = _is_text(further) and not _SECTION.search(after.lower())
            if _is_text(after) or has_subtitle:
                filled += 1
            else:
                bare.append(line)
    text = " ".join(lines).lower() if len(bare) >= _FEWEST_SECTIONS else ""
    bare = [title for title in bare if text.count(_NUMBER.sub("", title.lower()).rstrip("?+ ")) == 1]
    return bare if len(bare) >= 2 * filled else []


def _is_text(line: str) -> bool:
    if len(line) > 110 or line.endswith((":", ";", ",")) or line[:1].islower():
        return True
    return len(line) > 20 and (line.endswith((".", "!")) or line.startswith(("We ", "You ")))
