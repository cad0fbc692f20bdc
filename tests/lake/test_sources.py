import os
import subprocess

import pytest

import smallprint
from smallprint.conf.errors import InputError
from smallprint.lake.outputs import Output
from smallprint.lake.sources import find_sources
from smallprint.lake.storage import Storage
from tests.policies import FAIR, TEXT


def test_a_glob_does_not_reach_a_lakes_own_files(place):
    for name in ("a.html", "_lake.json", "leads/model=m/part-0.parquet", "report/index.html", "sub/report/b.html"):
        Storage(place).write(name, b"x")
    assert [source.given for source in find_sources([place + "/*/*"])] == [place + "/sub/report/b.html"]
    with pytest.raises(InputError, match="part of a lake"):
        find_sources([place + "/leads"])


def test_our_outputs_among_the_inputs_are_read_only_if_named_or_replaced(place):
    for name in ("page.html", "reused.html"):
        Output.at(f"{place}/{name}").write(b"ours")
    Storage(place).write("reused.html", b"a policy")
    assert [source.given for source in find_sources([place])] == [place + "/reused.html"]
    assert len(find_sources([place + "/page.html"])) == 1


def test_folders_and_globs(place):
    for name in ("a/1.html", "a/2.txt", "a/.DS_Store", "ab/[3].html", "a/lake/_lake.json", "a/lake/report/index.html"):
        Storage(place).write(name, b"x")

    def found(*inputs):
        return [source.given.removeprefix(place) for source in find_sources([place + name for name in inputs])]

    assert found("/a") == found("/a/", "/a/1.html") == ["/a/1.html", "/a/2.txt"]
    assert found("/*/*.html") == ["/a/1.html", "/ab/[3].html"]
    assert found("/ab/[3].html", "/a/2.txt") == ["/ab/[3].html", "/a/2.txt"]


def test_odd_files_are_documents_and_stop_nothing(tmp_path):
    os.mkfifo(tmp_path / "1-pipe")
    (tmp_path / "2-dangling").symlink_to("nowhere")
    (tmp_path / os.fsdecode(b"3-caf\xe9.txt")).write_text(TEXT)
    (tmp_path / "loop").symlink_to(tmp_path)
    results = smallprint.check(tmp_path, model="fast")
    assert [result["status"] for result in results] == ["unreadable", "unreadable", "ok"]
    assert results[0]["reason"] == "not a regular file"


@pytest.mark.parametrize("bare", [False, True])
def test_git_history(tmp_path, bare):
    def git(*arguments, **variables):
        identity = ["-c", "user.name=Archive", "-c", "user.email=archive@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, env=os.environ | variables, check=True)

    git("init", "-q", "archive")
    service = tmp_path / "archive" / "Marmalade Café"
    service.mkdir()
    (service / "Terms of Service.md").write_text("Be nice.")
    for day, text in (("2021-03-04", TEXT), ("2024-05-06", TEXT.replace(FAIR, ""))):
        (service / "Privacy Policy.md").write_text(text)
        git("-C", "archive", "add", ".")
        git("-C", "archive", "commit", "-qm", "Record", GIT_AUTHOR_DATE=f"{day}T12:00:00Z")
    git("clone", "-q", "--bare", "archive", "bare.git")
    results = smallprint.check(tmp_path / ("bare.git" if bare else "archive"), model="fast")
    assert [(r["site"], r["captured_at"], r["findings"][10]["verdict"]) for r in results] == [
        ("Marmalade Café", "2021-03-04", "found"),
        ("Marmalade Café", "2024-05-06", "not_found"),
    ]
