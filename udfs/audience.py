"""Whether a policy was written for the United States or for another region."""

_US = (
    "california resident",
    "residents of california",
    "california privacy",
    "california consumer",
    "california civil code",
    "california law",
    "ccpa",
    "coppa",
    "hipaa",
    "nevada resident",
    "u.s. resident",
    "u.s. state",
)
_ELSEWHERE = (
    "gdpr",
    "european economic area",
    "supervisory authority",
    "information commissioner",
    "data protection act",
    "legitimate interest",
    "australian privacy principles",
    "privacy act 1988",
    "pipeda",
    "privacy commissioner",
)


def audience_of(text: str) -> str:
    """`text` is in lower case. Naming US law outweighs all else: a global policy names other laws too."""
    if any(sign in text for sign in _US):
        return "us"
    return "non_us" if sum(sign in text for sign in _ELSEWHERE) >= 2 and "united states" not in text else "unknown"
