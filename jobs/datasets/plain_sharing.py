"""Short sentences about sharing, put together from phrases. Policies seldom say a thing so plainly, but some do."""

from random import Random

from smallprint.udfs.annotate.sharing.aspects import SharingExample
from smallprint.udfs.text.segment import Segment

_DATA = {
    "identifiers": (
        "your name",
        "your phone number",
        "device identifiers",
        "your e-mail address",
        "your postal address",
    ),
    "customer_records": ("your payment details", "your bank account number", "financial information"),
    "protected_classifications": ("your age and gender", "demographic information", "your date of birth"),
    "commercial": ("your purchase history", "records of your orders", "commercial information"),
    "biometric": ("your fingerprints", "biometric data", "scans of your face geometry"),
    "internet_activity": ("your browsing activity", "your search history", "usage data", "the pages that you view"),
    "geolocation": ("your location", "geolocation data", "GPS coordinates", "location information"),
    "audio_visual": ("your photos", "voice recordings", "your videos"),
    "professional": ("your job title", "your employment history"),
    "education": ("your school records", "education information"),
    "inferences": ("inferences about you", "your interests and preferences"),
    "sensitive": ("health information", "sensitive personal information", "genetic data"),
    "personal": ("your personal data", "personal information", "your information", "customer data"),
}
_RECEIVERS = {
    "advertisers": ("advertisers", "ad networks", "advertising companies", "marketing partners"),
    "analytics": ("analytics providers", "analytics companies"),
    "service_providers": ("our vendors", "service providers", "contractors"),
    "affiliates": ("our subsidiaries", "affiliated companies", "our parent company"),
    "business_partners": ("business partners", "retailers", "our partners"),
    "government": ("the police", "regulators", "government agencies"),
    "social_networks": ("social networks", "social media platforms"),
    "data_brokers": ("data brokers", "data aggregators", "credit bureaus"),
    "": ("third parties", "other companies", "other businesses"),
}
_FORMS = {
    "shares": (
        *("We share {data} with {party}.", "We disclose {data} to {party}.", "We give {data} to {party}."),
        *("We send {data} to {party}.", "{data} may be passed to {party}.", "{party} receive {data} from us."),
        *("{party} collect {data} on our site.", "We share {data} with the following recipients:"),
    ),
    "sells": ("We sell {data} to {party}.", "We may rent or sell {data}.", "{data} may be sold to {party}."),
    "collects": ("We collect {data}.", "Our app records {data}.", "We obtain {data} from {source}."),
    "denies_sharing": (
        "We do not share {data} with {party}.",
        "We never disclose {data}.",
        "{data} will not be shared.",
    ),
    "denies_selling": ("We never sell {data}.", "We do not sell {data} to {party}.", "{data} will never be sold."),
    "denies_collecting": ("We do not collect {data}.", "We never store {data}.", "This app does not collect {data}."),
}
_GOODS = (
    "garden tools",
    "tickets for concerts",
    "software licences",
    "furniture",
    "books and maps",
    "insurance",
    "wine",
)
_TRADE = ("We sell {}.", "We have sold {} since 1990.", "We sell {} to retailers.", "We also rent {} to businesses.")
_EACH_FORM = 18


def plain_passages() -> list[SharingExample]:
    random = Random(0)
    made = [(form.format(goods), frozenset[str]()) for form in _TRADE for goods in _GOODS]
    for act, form in [(act, form) for act, forms in _FORMS.items() for form in forms] * _EACH_FORM:
        categories = random.sample(list(_DATA), random.choice((1, 1, 2)))
        kind = random.choice(list(_RECEIVERS))
        party = random.choice(_RECEIVERS[kind])
        data = " and ".join(random.choice(_DATA[category]) for category in categories)
        text = form.format(data=data, party=party, source=party)
        aspects = {act, *categories, kind if "{party}" in form else ""} - {""}
        made.append((text[0].upper() + text[1:], frozenset(aspects)))
    random.shuffle(made)
    return [SharingExample(Segment(text, "", "paragraph", 0), aspects) for text, aspects in made]
