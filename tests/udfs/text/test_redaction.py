import pytest

from smallprint.udfs.text.redaction import public_name, public_source, public_text, public_url


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("https://a.example:8443/@shop/privacy", "https://a.example:8443/@shop/privacy"),
        ("https://TOKEN@a.example/p?sig=1&hl=de#x", "https://a.example/p?hl=de"),
        ("https://ann:p@ss@a.example/", "https://a.example/"),
        ("https://ann:p/s?s@a.example/", "https://a.example/"),
        ("ann:pass@a.example/p", "a.example/p"),
        (
            "https://web.archive.org/web/2020/http://u:p@a.example/",
            "https://web.archive.org/web/2020/http://a.example/",
        ),
        ("file:///home/ann/p.html", "p.html"),
        ("s3://key:secret@bucket/matter/p.html?token=1", "p.html"),
    ],
)
def test_addresses(given, shown):
    assert public_url(given) == shown


@pytest.mark.parametrize("path", ["/home/ann/p.html", "matter/p.html", r"C:\Users\ann\p.html", "p.html"])
def test_paths(path):
    assert public_source(path) == "p.html"


def test_messages_and_names():
    assert public_text("Permission denied: '/home/ann b/p.html'") == "Permission denied: 'p.html'"
    assert public_text("sent on to https://u:p@a.example/?t=1 (302)") == "sent on to https://a.example/ (302)"
    assert public_text("its type is text/css, and/or 1 / 2") == "its type is text/css, and/or 1 / 2"
    assert public_name("https://u:p@a.example/?t=1") == "https://a.example/"
    assert public_name("Who? AC/DC; #1") == "Who? AC/DC; #1"
