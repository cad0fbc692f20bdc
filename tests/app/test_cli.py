import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from smallprint.cli import cli
from tests.conftest import free_port
from tests.policies import DELETE, EXAMPLES, TEXT, run


def assert_one_message(done, *words):
    assert done.returncode != 0
    assert done.stdout == ""
    assert len([line for line in done.stderr.splitlines() if not line.startswith("layout: ")]) == 1, done.stderr
    assert all(word in done.stderr for word in words), done.stderr


def test_check_json(tmp_path):
    (tmp_path / "rows.jsonl").write_text(json.dumps({"id": "mine", "text": TEXT}))
    (tmp_path / "a.bin").write_bytes(bytes(range(32)) * 9)
    done = run("check", "--json", "--date", "2024-06-01", "rows.jsonl", "a.bin", cwd=tmp_path)
    policy, binary = map(json.loads, done.stdout.splitlines())
    assert [policy[key] for key in ("id", "source", "status", "last_updated")] == [
        "mine",
        "rows.jsonl",
        "ok",
        "2024-03-04",
    ]
    assert policy["findings"][0]["age_days"] == 89
    evidence = policy["segments"][policy["findings"][4]["evidence"][0]]
    assert (evidence["text"], "L5" in evidence["mandates"]) == (DELETE, True)
    assert {finding["verdict"] for finding in binary["findings"]} == {"not_assessed"}
    assert (done.returncode, binary["status"]) == (0, "unreadable")


def test_check_prints_policy_text_as_it_is_and_says_when_undated(tmp_path):
    (tmp_path / "[bold]p.txt").write_text(TEXT)
    shown = run("check", tmp_path / "[bold]p.txt").stdout
    assert all(part in shown for part in ("[bold]p.txt", DELETE, "as of today"))


def test_check_imports_no_engine():
    program = f"import smallprint, sys; smallprint.check({str(EXAMPLES)!r}); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "onnxruntime" in imported
    assert not {"pyspark", "ray", "torch", "pyarrow", "scipy.optimize", "scipy.linalg"} & set(imported)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.html"], ["absent.html", "does not exist"]),
        (["empty"], ["empty", "no files"]),
        (["*.pdf"], ["matches no file"]),
        ([EXAMPLES, "--date", "1/2/24"], ["YYYY-MM-DD"]),
        ([EXAMPLES, "--model", "fsat"], ["fsat", "fast"]),
        ([EXAMPLES, "--column", "txet=body"], ["txet", "text"]),
    ],
)
def test_bad_input_ends_with_one_message_and_no_lake(tmp_path, arguments, words):
    (tmp_path / "empty").mkdir()
    assert_one_message(run("scan", *arguments, "--out", "lake", cwd=tmp_path), *words)
    assert not (tmp_path / "lake").exists()


def test_unreachable_storage():
    nobody = os.environ | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}
    assert_one_message(run("scan", EXAMPLES, "--out", "s3://results/lake", env=nobody), "s3://results/lake", "connect")


def test_missing_bucket_and_wrong_keys(bucket):
    assert_one_message(run("check", "s3://no-such-bucket/crawl"), "no-such-bucket", "does not exist")
    assert_one_message(
        run("status", bucket, env=os.environ | {"AWS_SECRET_ACCESS_KEY": "wrong"}), bucket, "credentials"
    )


def test_missing_java(tmp_path):
    without = os.environ | {"JAVA_HOME": str(tmp_path)}
    assert_one_message(run("scan", EXAMPLES, "--out", tmp_path / "lake", env=without), "Java", "Install")
    doctor = run("doctor", tmp_path, env=without)
    assert doctor.returncode == 1
    assert [line.split()[1] for line in doctor.stdout.splitlines() if line.startswith("PROBLEM")] == ["Java:"]


def test_doctor(bucket):
    done = run("doctor", f"{bucket}/lake")
    assert done.returncode == 0
    assert f"{bucket}/lake can be written" in done.stdout


def test_status(scanned, tmp_path):
    assert "9 documents: 8 ok, 1 not_policy" in run("status", scanned.storage.location).stdout
    assert json.loads(run("status", scanned.storage.location, "--json").stdout)["tables"]["findings"] == 9 * 15
    assert_one_message(run("status", tmp_path), "No lake")


def test_every_command_has_an_example():
    from smallprint.cli.evaluate import evaluate
    from smallprint.cli.root import cli

    commands = {*cli.commands.values(), *evaluate.commands.values()} - {evaluate}
    assert [command.name for command in commands if "  smallprint " not in command.help] == []


@pytest.mark.parametrize("words", [[], ["evaluate"]])
def test_help_lists_every_command_once_under_its_job_and_in_whole_sentences(words):
    shown = CliRunner().invoke(cli, [*words, "--help"], terminal_width=60).stdout
    listing = shown.partition("Show this message and exit.")[2]
    group = cli.commands[words[0]] if words else cli
    assert sorted(re.findall(r"^  (\w+) ", listing, re.MULTILINE)) == sorted(group.commands)
    assert len(re.findall(r"^\w.*:$", listing, re.MULTILINE)) > 2
    assert "..." not in listing
    assert "Other commands" not in listing
