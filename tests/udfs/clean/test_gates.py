import pytest

from smallprint.udfs.clean.layout import infer_layout
from smallprint.udfs.clean.sites import site_of
from tests.policies import BODY, DELETE, TEXT, cleaned

TERMS = "<h1>Terms of Service</h1>" + "".join(
    f"<p>{number}. You agree not to resell the service, and we disclaim every warranty and all liability.</p>"
    for number in range(1, 40)
)
SPANISH = (
    "<h1>Política de privacidad</h1><p>Recogemos sus datos personales cuando realiza un pedido en nuestra tienda. "
    "Puede solicitar la supresión de esa información en cualquier momento si nos escribe.</p>"
)
INDEX = "".join(f"<p><a href='/{place}'>Privacy Policy ({place})</a></p>" for place in "US UK DE FR JP BR IN".split())


@pytest.mark.parametrize(
    ("page", "status", "reason"),
    [
        ("<title>404</title><h1>Page not found</h1>", "not_policy", "error page"),
        ("<p>Checking your browser before you access the site.</p>", "not_policy", "bot wall"),
        ("<noscript>Please enable JavaScript to run this app.</noscript><p></p>", "not_policy", "scripts"),
        (TERMS + "<p>Our Privacy Policy explains how we use your information.</p>", "not_policy", "terms"),
        (INDEX, "not_policy", "index"),
        ("<p>Slice the oranges thinly, and simmer them with the sugar for two hours.</p>", "not_policy", "too little"),
        (SPANISH, "not_english", "es"),
    ],
    ids=range(7),
)
def test_what_is_no_english_policy_is_stopped_unless_assumed(page, status, reason):
    document = cleaned(page)
    assert document.status == status
    assert reason in document.reason
    assert cleaned(page, assume_policy=True).status == "ok"


@pytest.mark.parametrize(
    "page",
    [BODY, TERMS + BODY, f"<h1>Privacy Policy</h1><p>{DELETE}</p>", f"{BODY}<p>Enable JavaScript for our captcha.</p>"],
    ids=["policy", "terms and policy", "one sentence", "words of a wall"],
)
def test_policies_pass(page):
    assert cleaned(page).status == "ok"


MENU = "<p>Home</p><p>Kayaks</p><p>Paddles</p><p>Lessons</p><p>Tide tables</p><p>Find us</p>" * 5


@pytest.mark.parametrize(
    ("title", "sentences", "status"),
    [
        ("Privacy Policy", ["We use your email address only to confirm a booking, and never sell or share it."], "ok"),
        ("Privacy Policy", [], "not_policy"),
        (
            "Terms of Hire",
            [
                "By hiring a boat from us you agree to be bound by these terms and conditions.",
                "We handle the personal information that you give us as our Privacy Policy says.",
                "We are not liable for any loss, and the laws of Scotland govern this agreement.",
            ],
            "not_policy",
        ),
        (
            "Cookie Policy",
            [
                "We use cookies to collect information about the pages that you visit on our website.",
                "Third parties such as Google also set cookies, which track you across other sites.",
                "You can refuse or delete cookies at any time in the settings of your browser.",
            ],
            "not_policy",
        ),
    ],
    ids=["short policy", "title alone", "terms", "cookies"],
)
def test_a_small_sites_page_is_judged_by_what_lies_between_its_menus(title, sentences, status):
    body = "".join(f"<p>{sentence}</p>" for sentence in sentences)
    assert cleaned(f"{MENU}<h1>{title}</h1>{body}{MENU}").status == status


def test_audience():
    european = "We process your data on our legitimate interests. You may complain to a supervisory authority."
    assert cleaned(TEXT + european, "p.txt").audience == "us"
    assert cleaned(european, "p.txt").audience == "non_us"
    assert cleaned(DELETE, "p.txt").audience == "unknown"


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://legal.Shop.co.uk:8443/privacy", "shop.co.uk"),
        ("www.shop.com/privacy", "shop.com"),
        ("https://shop.github.io/privacy", "shop.github.io"),
        ("https://www.iubenda.com/privacy-policy/1", None),
        ("https://web.archive.org/web/20200102030405id_/https://www.shop.com/p", "shop.com"),
        ("http://[broken", None),
    ],
)
def test_site_of(url, site):
    assert site_of(url) == site


def test_layout_needs_a_real_date():
    assert [str(part) for part in infer_layout(["Shop/2024-02-13.html.gz"])[0][:2]] == ["Shop", "2024-02-13"]
    assert infer_layout(["Shop/2024-13-13.html"])[0][:2] == (None, None)
