"""The vocabulary of sharing: a segment's aspects (acts, receivers, categories, purposes), and labelled examples."""

from dataclasses import dataclass, field

from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Span

DIRECTIONS = ("collect", "share", "not_collect", "not_share")
"""What happens to the data that a token names."""
ACTS = (
    "shares",
    "shares_on_condition",
    "denies_sharing",
    "sells",
    "denies_selling",
    "collects",
    "denies_collecting",
    "limited",  # Its denial has an exception, or covers only some people, purposes or sources.
    "refers_back",  # Its data is named earlier: "this information".
)
KINDS = (
    "advertisers",
    "analytics",
    "service_providers",
    "affiliates",
    "business_partners",
    "government",
    "social_networks",
    "data_brokers",
    "buyers",
    "public",
)
CATEGORIES = (
    "identifiers",
    "customer_records",
    "protected_classifications",
    "commercial",
    "biometric",
    "internet_activity",
    "geolocation",
    "audio_visual",
    "professional",
    "education",
    "inferences",
    "sensitive",
    "personal",  # Personal information at large.
    "deidentified",
)
PURPOSES = ("advertising", "analysis", "service", "legal", "security", "merger")
SALE = "sale"
"""A further purpose, so that a denial of selling does not read as a denial of sharing."""
PERSONAL, DEIDENTIFIED = CATEGORIES[-2:]
SPECIFIC = frozenset(CATEGORIES[:-2])
"""The statute's categories."""
OTHER = "other_third_party"
"""The kind of a receiver that is not described."""
AFFIRMED, CONDITIONAL, DENIED = STANCES = "affirmed", "conditional", "denied"

TOKEN_OUTPUTS = ("data", *DIRECTIONS)
ASPECTS = (*ACTS, *KINDS, *CATEGORIES, *PURPOSES)
OUTPUTS = (*TOKEN_OUTPUTS, *ASPECTS)


@dataclass
class SharingExample:
    segment: Segment
    aspects: frozenset[str] | None = None
    """None where nobody labelled them."""
    lead_in: Segment | None = None
    """What opens the list that it is in."""
    spans: dict[str, list[Span]] = field(default_factory=dict)
    """The data that it names, by direction. Empty where nobody labelled that."""
