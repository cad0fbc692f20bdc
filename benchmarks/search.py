"""How fast `search` is on many policies, what its index takes, and what a question costs beside `annotate`.

Usage: python benchmarks/search.py DATA OUT [TEXTS]   (DATA holds ordinary)

The lake at OUT repeats the policies of `ordinary` under new ids, in a new order each time, until it has TEXTS. Those
of one round are indexed, and their rows of the index are repeated likewise.
"""

import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa

from smallprint.conf.label import bundled_labels
from smallprint.conf.questions import load_questions
from smallprint.jobs.datasets.ordinary import read_ordinary
from smallprint.lake.files import TableWriter, gathered, write_table
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS, SEARCH_INDEX, SEGMENTS, TEXTS
from smallprint.lake.writer import writing
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.questions.asker import answers
from smallprint.udfs.questions.encoder import version
from smallprint.udfs.questions.nearest import index_entry
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment

QUERIES = ("train AI on your content", "we share your information with advertisers", "face scans and voiceprints")
TEXTS_A_GROUP, TIMED_POLICIES = 256, 20


def build(out: str, policies: list[list[Segment]], count: int) -> None:
    started = time.process_time()
    words = list(map(index_entry, policies))
    print(f"indexing: {1000 * (time.process_time() - started) / len(policies):.1f} ms of CPU a policy")
    print(f"the index, with no repeats: {len(pa.compress(b''.join(words), 'zstd')) / len(words):,.0f} bytes a policy")
    kept = {"cleaner": "v1", "language": "en"}
    tables = [
        SEGMENTS.of([each._asdict() | kept for each in segments]).drop_columns("text_id") for segments in policies
    ]
    order = random.Random(0).choices(range(len(policies)), k=count)
    rows = [
        {"text_id": f"{at:032x}", "doc_id": str(at), "site": f"{at}.example", "status": "ok", "version": version()}
        | {"words": words[policy], **kept}
        for at, policy in enumerate(order)
    ]
    with writing(out, create=True) as lake:
        with TableWriter(lake.storage, SEGMENTS) as segments, TableWriter(lake.storage, SEARCH_INDEX) as index:
            for start in range(0, count, TEXTS_A_GROUP):
                group = list(zip(rows[start : start + TEXTS_A_GROUP], order[start:], strict=False))
                texts = (
                    tables[at].append_column("text_id", pa.repeat(row["text_id"], len(tables[at]))) for row, at in group
                )
                ((file, row_group, _),) = segments.write(pa.concat_tables(texts).combine_chunks())
                for row, _ in group:
                    row.update(file=file, row_group=row_group)
            for piece in gathered(SEARCH_INDEX.of(rows[at : at + 256]) for at in range(0, count, 256)):
                index.write(piece)
        documents = write_table(lake.storage, DOCUMENTS, DOCUMENTS.of([row | {"words": 0} for row in rows]))
        lake.commit(add=[*segments.files, *index.files, *documents, *write_table(lake.storage, TEXTS, TEXTS.of(rows))])


def time_searches(out: str) -> None:
    for query in QUERIES:
        before, clock = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        subprocess.run([sys.executable, "-m", "smallprint", "search", out, query], check=True, capture_output=True)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        print(f"search {query!r}: {cpu:.1f} s of CPU, {time.monotonic() - clock:.1f} s in all")


def time_questions(policies: list[list[Segment]]) -> None:
    questions = load_questions(Path(__file__).parent.parent / "labels" / "questions" / "held-out.toml")
    reader = Reader(Work.of(ModelFolder.open("default")))
    answers(questions, policies[-1])
    seconds = []
    for read in (reader.read, lambda segments: answers(questions, segments)):
        started = time.process_time()
        list(map(read, policies[:TIMED_POLICIES]))
        seconds.append((time.process_time() - started) / TIMED_POLICIES)
    one = seconds[1] / len(questions)
    print(f"annotate: {seconds[0]:.2f} s of CPU a policy; a new question: {one:.3f} s, or {one / seconds[0]:.1%}")


def main(data: str, out: str, count: str = "30000") -> None:
    texts = read_ordinary(Path(data, "ordinary"), bundled_labels(), ["train", "dev", "test"])
    policies = [text.segments for text in texts if text.is_policy]
    if not Path(out).exists():
        build(out, policies, int(count))
        time_questions(policies)
    sizes = {each.name: sum(file.size for file in Lake(out).files(each)) / 1e6 for each in (SEGMENTS, SEARCH_INDEX)}
    print("MB:", sizes)
    time_searches(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
