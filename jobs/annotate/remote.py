"""Annotate as a job of a standing Ray cluster. The job holds the lake's lock, so the caller must not."""

import shutil
import tempfile
from pathlib import Path

import msgspec

from smallprint.cluster.ray_jobs import run_job
from smallprint.conf.profile import Profile, Ray
from smallprint.jobs.annotate.job import prepare
from smallprint.jobs.runtime.progress import say
from smallprint.lake.writer import writing
from smallprint.models.work import Work


def annotate_remotely(location: str | Path, work: Work, profile: Profile) -> None:
    with writing(location) as lake:
        if not len(prepare(lake, work)):
            say(f"annotate: 0 texts read by {work.model.id}")
            return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(work.model.path, folder / "model", copy_function=shutil.copyfile)
        there = msgspec.structs.replace(profile, ray=Ray(address="auto", actors=profile.ray.actors))
        (folder / "profile.json").write_bytes(msgspec.json.encode(there))
        arguments = ["annotate", lake.storage.location, "--model", "model", "--profile", "profile.json"]
        arguments += ["--as-job", "--tasks", ",".join(work.tasks), "--flow-method", work.flow_method]
        run_job(
            profile, folder, arguments + (["--srl-archive", str(work.srl_archive)] if work.srl_archive else []), say
        )
