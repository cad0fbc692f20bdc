"""Adds the addresses behind a document's `mailto:` links, which its text does not show, to what the text says."""

from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.particulars import ADDRESS
from smallprint.udfs.statements.statement import AFFIRMS, MENTIONS


def with_mail_links(text: Description, links: str | None) -> Description:
    """Return the description with email as a channel of each passage on requests or contact that has such a link.

    `links` is the column `mail_links` of `documents`: a line a link, with its segment's position and its address.
    """
    added = []
    for line in (links or "").splitlines():
        position, address = line.split()
        here = [each for each in text.statements if each.position == int(position) and each.stance == AFFIRMS]
        for group in ("request_methods", "contact"):
            if fitting := [each for each in here if each.topic.partition(".")[0] == group]:
                best = max(fitting, key=lambda each: each.score)
                added.append(best._replace(topic=f"{group}.email", value=None))
                added.append(best._replace(topic=ADDRESS, stance=MENTIONS, value=address))
    return Description(text.segments, [*text.statements, *added], text.labels) if added else text
