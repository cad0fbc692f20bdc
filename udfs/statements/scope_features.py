"""What the two scope models see. Each case is a `Segment` of made-up words, so that an n-gram scorer can weigh it."""

from collections.abc import Iterator, Mapping, Sequence

from smallprint.udfs.statements.places import Place
from smallprint.udfs.text.blocks import NUMBERING
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import words

_WORDS_AROUND, _CLOSEST, _OPENING_WORDS, _OPENER_WORDS = 24, 4, 14, 40
_TOP, _NEARBY, _TITLE_WORDS = 6, 10, 6


def _size(name: str, number: int) -> str:
    """Spell a number's order of magnitude as a word, since the n-grams read all digits alike."""
    return name + "x" * number.bit_length()


def _tagged(tag: str, each: Sequence[str]) -> list[str]:
    """Return the words with the tag before each, as one piece of a description, or as none."""
    return [tag + f" {tag}".join(each)] if each else []


def _form(segment: Segment) -> str:
    return "leadin" if segment.kind != "heading" and segment.text.endswith(":") else segment.kind


def place_features(segments: Sequence[Segment], place: Place) -> Segment:
    """Describe a named place, for the model that says whether it limits the readers, or excludes some."""
    segment, following = segments[place.position], segments[place.position + 1 : place.position + 3]
    before, after = words(place.before)[-_WORDS_AROUND:], words(place.after)[:_WORDS_AROUND]
    near = [*_tagged("pre", before[-_CLOSEST:]), "name", *_tagged("post", after[:_CLOSEST])]
    near += [*_tagged("last", before[-1:] or ["none"]), *_tagged("next", after[:1] or ["none"])]
    near += [*_tagged("left", before[-_NEARBY:]), *_tagged("right", after[:_NEARBY])]
    # A title that names a place nearly always limits, unless its words say otherwise, so they are weighed apart.
    is_title = segment.kind == "heading" or len(before) + len(after) < _TITLE_WORDS
    near += _tagged("title", ["", *before, *after]) * is_title
    length = _size("long", len(before) + len(after))
    form = [_form(segment), length, _form(segment) + length, _size("starts", len(before))]
    for each in following:
        rank = _rank(segment, each) if each.kind == segment.kind == "heading" else _size("", len(each.text) // 60)
        form.append(_form(segment) + "then" + _form(each) + rank)
    form += [_size("names", len(place.regions)), *_tagged("is", words(place.name)[:2])]
    form += [_form(segment) + "top"] * (place.position < _TOP)
    return Segment(" ".join([*before, "placename", *after, *near]), " ".join(form), "", 0)


def steps(
    segments: Sequence[Segment], start: int, places: Mapping[int, frozenset[str]]
) -> Iterator[tuple[int, Segment]]:
    """Yield each later position at which the limit that is set at `start` may end, with its description.

    `places` gives the regions that each segment names.
    """
    opener, role = segments[start], _form(segments[start]) + "top" * (start < _TOP)
    said = words(opener.text)[:_OPENER_WORDS]
    section = next((each for each in segments[start::-1] if each.kind == "heading"), opener)
    blocks = headings = 0
    for at in range(start + 1, len(segments)):
        segment, before = segments[at], segments[at - 1]
        is_new_block, is_heading = segment.block != before.block, segment.kind == "heading"
        is_list_going_on = segment.kind == before.kind and segment.kind in ("item", "cell")
        if blocks and (not is_new_block or (is_list_going_on and opener.kind not in ("item", "cell"))):
            continue
        step = _form(segment) if is_new_block else "sameblock"
        step += "afterlist" * (before.kind == "item" != segment.kind) + "afterleadin" * (_form(before) == "leadin")
        step += _rank(section, segment) if is_heading else ""
        named = "none" if at not in places else "same" if places[at] & places[start] else "other"
        form = [step, role + step, role + _size("blocks", blocks), step + named, role + _size("headings", headings)]
        form += [role + "style" + str(_style(section) == _style(segment))] * is_heading
        form += _tagged("opens" if at == start + 1 else "leaves", said) if not blocks else ()
        opening, tag = words(segment.text)[:_OPENING_WORDS], "h" * is_heading
        # A sentence's limit often ends with it, so the same words mean more there than deep in a section.
        soon = _tagged(f"{tag}soon", opening) if blocks < 2 and opener.kind != "heading" else []
        yield at, Segment(" ".join(_tagged(tag, opening) + soon), " ".join(form), "", 0)
        blocks, headings = blocks + is_new_block, headings + is_heading


def _rank(section: Segment, heading: Segment) -> str:
    """Say how a heading ranks beside that of the section in which the limit was set."""
    if section.text in heading.context.split(" > "):
        return "below"
    return "beside" if heading.context == section.context else "apart"


def _style(heading: Segment) -> tuple[bool, bool, int]:
    """Return what tells a heading's rank in plain text: its capitals and its numbering."""
    numbering = NUMBERING.match(heading.text)
    number = numbering[0].strip(" .") if numbering else ""
    return heading.text.isupper(), number[:1].isdigit(), number.count(".") + bool(number)
