"""PolicyIE as PLUE has it, and its held-out statements one a line, with our five parameters."""

import shutil
from pathlib import Path
from typing import Any

from smallprint.jobs.datasets.splits import write_json_lines
from smallprint.jobs.datasets.statements import policyie_statements
from smallprint.udfs.annotate.flows.labelled import PARAMETERS, FlowExample


def convert_policyie(published: Path, out: Path, data: Path) -> None:
    folder = out / "flows" / "policyie"
    folder.mkdir(parents=True)
    for path in published.glob("data/policyie/json/*.json"):
        shutil.copyfile(path, folder / path.name)
    for split, name in (("dev", "valid"), ("test", "test")):
        statements = enumerate(policyie_statements(folder, name))
        rows = (_row(f"policyie-{split}-{number}", statement) for number, statement in statements)
        write_json_lines(out / "flows" / f"policyie-{split}.jsonl", rows)


def _row(name: str, statement: FlowExample) -> dict[str, Any]:
    gold: dict[str, list[str] | None] = {each: statement.phrases(each) for each in PARAMETERS if each != "subject"}
    if statement.doubtful["sender"]:
        gold["sender"] = None
    return {"id": name, "text": statement.text, "has_flow": statement.has_flow, "gold": gold}
