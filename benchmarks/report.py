"""How fast the report is with many sites.

    python benchmarks/report.py LAKE OUT [SITES]

Copies the lake to OUT and repeats its sites under new names, with all their captures, under its first law. The copies
share their texts. Then it writes the report, and gives the CPU time of each step in Chromium's page process.
"""

import shutil
import sys
import time
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from playwright.sync_api import sync_playwright

import smallprint
from smallprint.jobs.crawl.browser import system_chromium
from smallprint.lake.files import TableWriter, gathered
from smallprint.lake.schemas import PUBLIC
from smallprint.lake.writer import writing

OF_SITES = ("documents", "facts", "findings", "standings", "changes", "leads", "concerns", "edits")
RENAMED = ("site", "doc_id", "before_doc_id", "after_doc_id")


def renamed(rows: pa.Table, copy: int) -> pa.Table:
    for name in set(RENAMED) & set(rows.column_names):
        values = pc.binary_join_element_wise(rows[name], str(copy), "-")
        rows = rows.set_column(rows.column_names.index(name), name, values)
    return rows


def multiply(folder: Path, sites: int) -> None:
    with writing(folder) as lake:
        copies = sites // pc.count_distinct(lake.table("documents")["site"]).as_py()
        files = []
        for name in OF_SITES:
            rows = lake.table(name)
            if "law" in rows.column_names:
                rows = rows.filter(pc.field("law") == lake.manifest.laws.first.law)
            with TableWriter(lake.storage, PUBLIC[name]) as writer:
                for group in gathered(renamed(rows, copy) for copy in range(copies)):
                    writer.write(group)
            files += writer.files
        lake.commit(add=files)


def time_page(file: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_chromium())
        page = browser.new_page(offline=True)
        page.set_default_timeout(120_000)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")

        def cpu_seconds() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

        def step(name: str, script: str | None = None) -> None:
            action = partial(page.evaluate, script) if script else partial(page.goto, file.as_uri())
            page.evaluate("document.body.ariaBusy = null")
            start, clock = cpu_seconds(), time.monotonic()
            action()
            page.wait_for_function("() => document.body.ariaBusy === 'false'", polling=50)
            page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
            cpu, wall = cpu_seconds() - start, time.monotonic() - clock
            shown = page.evaluate("(document.querySelector('[role=alert], #count') ?? document.body).innerText")
            print(f"{name}: {cpu:.2f} s of CPU, {wall:.2f} s in all. {shown[:40]!r}")

        step("open")
        for address in (
            *("view=sites", "view=sites&verdict=gap", "view=sites&mandate=L9&verdict=not_found", "view=sites&q=the+g"),
            *("view=sites&period=2023-Q1&group=audience:+us", "view=sites&sort=-gaps"),
            *("view=leads", "view=leads&kind=removal", "view=changes", "view=changes&change=removed", "view=concerns"),
            *("view=trends", "view=trends&group=audience:+us", "view=sharing", "view=sharing&stance=sale"),
            "view=sites&sort=name&verdict=assessed&page=999999",
        ):
            step(address, f"location.hash = {address!r}")
        step("the last site", "document.querySelector('tbody tr:last-child a').click()")
        print(f"{page.inner_text('h1')}: {page.locator('mark').count()} sentences highlighted")


if __name__ == "__main__":
    out = Path(sys.argv[2]).resolve()
    if not out.exists():
        shutil.copytree(sys.argv[1], out, ignore=shutil.ignore_patterns("report"))
        multiply(out, int(sys.argv[3]) if len(sys.argv) > 3 else 30_000)
    started = time.process_time()
    page_file = Path(smallprint.report(out))
    print(f"report: {time.process_time() - started:.1f} s of CPU, a page of {page_file.stat().st_size / 1e6:.1f} MB")
    time_page(page_file)
