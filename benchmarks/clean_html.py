"""Times `smallprint clean` against datatrove's trafilatura pipeline, on the same raw HTML and the same cores.

Usage: python benchmarks/clean_html.py DATA WORK [COPIES]   (DATA holds c3pa)

Both read one WARC a core and write Parquet, start-up included. C3PA has only 350 pages, so each is given COPIES
times, with a line added that makes its text distinct.
"""

import io
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.dataset
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import ParquetWriter
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import smallprint
from smallprint.cluster.machine import cores
from smallprint.conf.profile import Profile


def write_warcs(pages: list[Path], copies: int, folder: Path, files: int) -> None:
    folder.mkdir(parents=True)
    captures = [(copy, page) for copy in range(copies) for page in pages]
    for number in range(files):
        with (folder / f"{number}.warc").open("wb") as file:
            writer = WARCWriter(file, gzip=False)
            for copy, page in captures[number::files]:
                record = writer.create_warc_record(
                    f"https://{page.parent.name}-{page.stem}.example/{copy}",
                    "response",
                    io.BytesIO(page.read_bytes() + f"<p>Copy {copy}</p>".encode()),
                    http_headers=StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1"),
                    warc_headers_dict={"WARC-Identified-Payload-Type": "text/html"},
                )
                writer.write_record(record)


def main(data: Path, work: Path, copies: int) -> None:
    shutil.rmtree(work, ignore_errors=True)
    workers, pages = cores(Profile()), sorted(data.glob("c3pa/Htmls/*/*.html"))
    write_warcs(pages, copies, work / "warcs", workers)

    start = time.monotonic()
    subprocess.run([sys.executable, "-m", "smallprint", "clean", work / "warcs", "--out", work / "lake"], check=True)
    ours = time.monotonic() - start

    start = time.monotonic()
    pipeline = [WarcReader(str(work / "warcs")), Trafilatura(), ParquetWriter(str(work / "datatrove"))]
    LocalPipelineExecutor(pipeline, tasks=workers, workers=workers, logging_dir=str(work / "logs")).run()
    theirs = time.monotonic() - start

    print(f"{len(pages) * copies:,} pages on {workers} cores")
    print(f"smallprint: {ours:.0f} s, {len(smallprint.open_lake(work / 'lake').table('documents')):,} rows")
    print(f"datatrove: {theirs:.0f} s, {pyarrow.dataset.dataset(work / 'datatrove').count_rows():,} rows")
    print(f"smallprint is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2], "html"), int(sys.argv[3]) if len(sys.argv) > 3 else 20)
