"""What the `sharing` head says of each token and of each segment, and the passages that it learns from."""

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
