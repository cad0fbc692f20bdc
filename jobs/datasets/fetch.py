"""Gets public data sets from their homes, or from copies of them, into a data folder."""

import hashlib
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from smallprint.conf.errors import InputError, SmallprintError
from smallprint.jobs.datasets.catalogue import DATASETS, Ours, Pages, Published
from smallprint.jobs.datasets.homes import GITHUB, Clones, Repository, unpacked
from smallprint.jobs.datasets.our_labels import listed
from smallprint.jobs.runtime.progress import say
from smallprint.lake.storage import reaching


def get_dataset(name: str, to: Path, source: str | None = None, *, github: str = GITHUB) -> Path:
    """Get one set, and return its folder in `to`. `source` is a folder, archive or URL that replaces its home."""
    (folder,) = get_datasets([name], to, source, github=github)
    return folder


def get_datasets(names: Iterable[str], to: Path, source: str | None = None, *, github: str = GITHUB) -> Iterator[Path]:
    """Get each set, and yield its folder. One that fails does not stop the others: the error comes last."""
    failures: list[SmallprintError] = []
    with reaching(str(to)):
        to.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=to, prefix=".fetching-") as scratch:
            fetcher = _Fetcher(to, Path(scratch), github.rstrip("/"))
            for name in names:
                try:
                    fetcher.get(name, source)
                    yield to / Path(DATASETS[name].makes[0]).parts[0]
                except SmallprintError as error:
                    failures += [] if error in failures else [error]
    if failures:
        raise type(failures[0])("\n".join(map(str, failures)))


def require_datasets(names: Iterable[str], data: Path) -> None:
    if lacking := [name for name in names if not all((data / path).exists() for path in DATASETS[name].makes)]:
        raise InputError(
            f"{data} lacks {', '.join(lacking)}. Run `smallprint datasets {','.join(lacking)} --to {data}`."
        )


class _Fetcher:
    def __init__(self, to: Path, scratch: Path, github: str) -> None:
        self._to, self._scratch, self._github = to, scratch, github
        self._clones = Clones(github, scratch)
        self._failed: dict[str, SmallprintError] = {}

    def get(self, name: str, source: str | None = None) -> None:
        if name in self._failed:
            raise self._failed[name]
        try:
            self._get(name, source)
        except SmallprintError as error:
            self._failed[name] = error
            raise

    def _get(self, name: str, source: str | None) -> None:
        dataset, target = DATASETS[name], self._to / name
        present = [(self._to / path).exists() for path in dataset.makes]
        if all(present):
            return
        if not any(present) and (target.exists() or target.is_symlink()):
            raise InputError(f"{target} exists, and is not a copy of {name}. Remove it, or choose another --to.")
        if source and not isinstance(dataset, Published):
            raise InputError(f"{name} does not come from one archive, so --from cannot replace its home. See --mirror.")
        for needed in dataset.needs:
            self.get(needed)
        say(f"{name}: {dataset.terms}")
        with tempfile.TemporaryDirectory(dir=self._scratch) as scratch:
            out = Path(scratch, "out")
            out.mkdir()
            if isinstance(dataset, Ours):
                dataset.make(out, self._to)
            elif isinstance(dataset, Pages):
                self._write_pages(name, dataset, out)
            else:
                (home,) = dataset.homes
                url = home.archive(self._github) if isinstance(home, Repository) else home
                self._convert(name, dataset, source or url, Path(scratch), out)
            _move_what_is_new(out, self._to)

    def _convert(self, name: str, dataset: Published, source: str, scratch: Path, out: Path) -> None:
        copy = unpacked(source, scratch)
        folders = (folder for folder in (copy, *copy.glob("*"), *copy.glob("*/*")) if "__MACOSX" not in folder.parts)
        top = next((folder for folder in folders if all((folder / path).exists() for path in dataset.holds)), None)
        if not top:
            raise InputError(f"{source} is not a copy of {name}: it needs {' and '.join(dataset.holds)}.")
        try:
            dataset.convert(top, out, self._to)
        except (LookupError, TypeError, ValueError, FileNotFoundError, zipfile.BadZipFile) as error:
            raise InputError(f"{source} is not laid out as we know {name}: {error!r}") from None
        if dataset.digest not in (None, digest(out)):
            aside = Path(tempfile.mkdtemp(dir=self._to, prefix=f".unverified-{name}-"))
            _move_what_is_new(out, aside)
            raise InputError(
                f"{name} from {source} differs from the copy behind our figures, and may be incomplete, so it was not "
                f"installed. To use it anyway, copy the contents of {aside} into {self._to}."
            )

    def _write_pages(self, name: str, dataset: Pages, out: Path) -> None:
        rows = listed(f"pages/{name}.csv")
        waiting = defaultdict(list)
        for row in rows:
            waiting[row["blob"]].append(out / row["origin"])
        for repository in dataset.homes:
            for blob, content in self._clones.blobs(repository, list(waiting)) if waiting else ():
                for path in waiting.pop(blob):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
        lacking = [path.relative_to(out) for paths in waiting.values() for path in paths]
        homes = ", ".join(repository.name for repository in dataset.homes)
        if len(lacking) == len(rows):
            raise InputError(f"None of the pages of {name} is in {homes}.")
        if lacking:
            message = f"{len(lacking):,} of the {len(rows):,} pages of {name} are not in {homes}, such as {lacking[0]}."
            warnings.warn(message, stacklevel=1)


def digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        whole.update(name.encode() + hashlib.sha256((folder / name).read_bytes()).digest())
    return whole.hexdigest()[:16]


def _move_what_is_new(source: Path, target: Path) -> None:
    """Move files into `target`, and replace none: sets share folders, and the user's own files may be there."""
    for path in sorted(source.iterdir()):
        if not (target / path.name).exists():
            path.rename(target / path.name)
        elif path.is_dir() and not path.is_symlink():
            _move_what_is_new(path, target / path.name)
