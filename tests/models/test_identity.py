"""Ids follow versions, weights and parsed settings, and `status` says which of those changed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import smallprint
from smallprint.cluster.shipping import copy_package
from tests.in_process import in_process  # noqa: F401
from tests.policies import EXAMPLES
from tests.test_format_two import RECORDED as EARLIER_LAKE
from tests.test_recorded import RECORDED

PROGRAM = """
import datetime, json, sys
import smallprint
from smallprint.conf.history import History
from smallprint.conf.questions import load_questions
from smallprint.conf.rule_files import load_laws
from smallprint.jobs.audit.job import _how
from smallprint.models.folder import ModelFolder
from smallprint.udfs.clean.identity import CLEANER
from smallprint.udfs.questions import asker, encoder

status = smallprint.status(sys.argv[1])
ids = {
    "clean": CLEANER,
    "annotate": ModelFolder.open("fast").id,
    "questions": [asker.question_id(*each) for each in load_questions(sys.argv[2]).items()] + [encoder.version()],
    "audit": _how(smallprint.open_lake(sys.argv[1]), load_laws(), History(), datetime.date.today()),
}
print(json.dumps([smallprint.__file__, ids, status.stale, status.next_step]))
"""


@pytest.fixture(scope="module")
def lake(in_process, tmp_path_factory):  # noqa: F811
    options = {"model": "fast", "tasks": "mandates", "questions": RECORDED / "questions.toml"}
    return smallprint.scan(EXAMPLES / "tidepool.example", tmp_path_factory.mktemp("ids") / "lake", **options)


def seen_by(folder, lake):
    """Return the ids, stale stages and next step that the copy of the package in the folder gives."""
    arguments = [lake.storage.location, RECORDED / "questions.toml"]
    file, *seen = json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM, *arguments], cwd=folder))
    assert Path(file).is_relative_to(folder)
    return seen


@pytest.fixture(scope="module")
def original(lake, tmp_path_factory):
    package = copy_package(tmp_path_factory.mktemp("original"))
    return package, seen_by(package.parent, lake)


@pytest.fixture
def package(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "smallprint")


def test_a_comment_in_every_source_file_changes_no_id(package, original, lake):
    files = [*package.rglob("*.py"), *package.rglob("*.toml")]
    for file in files:
        file.write_text(f"{file.read_text()}\n# A comment.\n")
    assert len(files) > 400
    assert seen_by(package.parent, lake) == original[1] == [original[1][0], {}, None]


@pytest.mark.parametrize(
    ("file", "old", "new", "changed", "reason"),
    [
        ("conf/versions.py", b'"clean": ', b'"clean": 100', {"clean"}, "its version went from"),
        ("models/common_weights/gate.npz", b"PK", b"KP", {"clean"}, "gate.npz has changed"),
        ("models/common_weights/audience.npz", b"PK", b"KP", {"clean", "annotate"}, "audience.npz has changed"),
        ("conf/regions/world.toml", b'"California"', b'"Calif."', {"annotate", "audit"}, "world.toml has changed"),
        ("conf/lexicons/history.toml", b'"dismissed"', b'"waved off"', {"audit"}, "history.toml has changed"),
        ("models/question_weights/scorer.npz", b"PK", b"KP", {"questions"}, "scorer.npz has changed"),
        ("models/bundled/fast/model.json", b'"name"', b'"new": 1, "name"', {"annotate"}, "fast"),
        ("conf/rulebooks/ccpa.toml", b"2020-01-01", b"2020-01-02", {"audit"}, "the rules of ccpa have changed"),
    ],
)
def test_an_upgrade_makes_only_its_stages_stale_and_says_why(package, original, lake, file, old, new, changed, reason):
    (package / file).write_bytes((package / file).read_bytes().replace(old, new, 1))
    ids, stale, next_step = seen_by(package.parent, lake)
    assert {stage for stage in ids if ids[stage] != original[1][0][stage]} == changed
    assert set(stale) == {"annotate" if stage == "questions" else stage for stage in changed}
    assert all(reason in why for (why,) in stale.values())
    assert next_step == min(stale.keys() - {"clean"}, default=None)


def test_a_lake_of_an_earlier_release_is_stale_until_its_stages_are_run(in_process, tmp_path):  # noqa: F811
    lake = shutil.copytree(EARLIER_LAKE, tmp_path / "lake")
    assert list(smallprint.status(lake).stale) == ["clean", "annotate", "audit"]
    smallprint.annotate(lake)
    smallprint.audit(lake)
    assert (list(smallprint.status(lake).stale), smallprint.status(lake).next_step) == (["clean"], None)
