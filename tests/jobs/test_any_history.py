"""Whatever befalls a lake, it ends with the rows of one clean scan of the inputs as they are then."""

import contextlib
import csv
import os
import random

import pytest

import smallprint
from smallprint.conf.errors import InputError
from smallprint.lake.storage import Storage
from smallprint.lake.writer import LakeWriter
from tests.in_process import in_process, scan  # noqa: F401
from tests.policies import EXAMPLES, all_rows, stray_files

SEEDS = range(int(os.environ.get("SMALLPRINT_SEEDS", 2)))
POLICIES = [path.read_text() for path in sorted(EXAMPLES.glob("*/*")) if path.suffix != ".html"]
TEXTS = [*POLICIES[:3], POLICIES[1].replace("Brambleworks", "Thornworks"), "Page not found"]
SITES = ["alder.example", "birch.example", "cedar.example"]
DAYS = ["2020-03-01", "2022-07-01", "2024-11-01"]


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_after(writes):
    """From then on nothing reaches the lake, so no handler can tidy up."""
    write, sweep, left = Storage.write, LakeWriter.sweep, [writes]

    def counted(*arguments, **options):
        left[0] -= 1
        return unless_killed(write)(*arguments, **options)

    def unless_killed(function):
        def call(*arguments, **options):
            if left[0] < 0:
                raise Killed
            return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
        patch.setattr(Storage, "write", counted)
        patch.setattr(LakeWriter, "sweep", unless_killed(sweep))
        yield


class World:
    def __init__(self, folder, seed):
        self.chance, self.lake, self.inputs = random.Random(seed), folder / "lake", folder / "in"
        self.profile = folder / "small.toml"
        self.profile.write_text("shard_documents = 3\nshard_texts = 2\n")
        for site in SITES:
            (self.inputs / site).mkdir(parents=True)
            for day in self.chance.sample(DAYS, 2):
                (self.inputs / site / f"{day}.txt").write_text(self.chance.choice(TEXTS))
        self.correct_the_table()

    def correct_the_table(self):
        rows = [(site, "2023-05-01", self.chance.choice(TEXTS)) for site in self.chance.sample([*SITES, "elm"], 4)]
        with (self.inputs / "table.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("site", "date", "text"), *rows])

    def scan_some(self):
        files = sorted(path for path in self.inputs.rglob("*") if path.is_file())
        scan(self.chance.sample(files, self.chance.randint(1, 4)), self.lake, self.profile)

    def forget_a_site(self):
        with contextlib.suppress(InputError):  # The lake may have none of it.
            smallprint.forget(self.lake, site=self.chance.choice(SITES))

    def forget_a_file_for_good(self):
        file = self.chance.choice(sorted(self.inputs.glob("*/*.txt")))
        with contextlib.suppress(InputError):
            smallprint.forget(self.lake, source=file)
        file.unlink()

    def rename_the_folder(self):
        """Scanned at once and whole, since a file that is renamed and then deleted cannot be followed."""
        self.inputs = self.inputs.rename(self.inputs.with_name(f"{self.inputs.name}x"))
        self.scan_all()

    def damage_and_repair(self):
        files = sorted(smallprint.open_lake(self.lake).manifest.files, key=lambda file: (file.table, file.rows))
        for file in self.chance.sample(files, min(2, len(files))):
            (self.lake / file.name).write_bytes(b"PAR1")
        with killed_after(self.chance.randrange(8)):
            smallprint.repair(self.lake)
        smallprint.repair(self.lake)

    def scan_all(self):
        return scan(self.inputs, self.lake, self.profile)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_ends_with_the_rows_of_one_clean_scan(in_process, tmp_path, seed):  # noqa: F811
    world = World(tmp_path, seed)
    world.scan_some()
    killable = [world.scan_some] * 4 + [world.forget_a_site, world.forget_a_file_for_good]
    steps = [*killable, world.scan_some, world.damage_and_repair, world.correct_the_table, world.rename_the_folder]
    world.chance.shuffle(steps)
    for step in steps:
        if step == world.rename_the_folder:
            world.scan_all()
        is_killed = step in killable and world.chance.random() < 0.6
        with killed_after(world.chance.randrange(16) if is_killed else 10**9):
            step()
    lake = world.scan_all()
    assert all_rows(lake) == all_rows(scan(world.inputs, tmp_path / "fresh"))
    assert stray_files(lake) == []
