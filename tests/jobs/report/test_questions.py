from pathlib import Path

import smallprint
from tests.policies import EXAMPLES


def test_questions_are_shown_as_no_law(reader, copied):
    smallprint.annotate(copied, questions=EXAMPLES.parent / "docs" / "questions.toml")
    smallprint.audit(copied)
    reader.file = Path(smallprint.report(copied))
    reader.open(law="questions")
    assert reader.texts("table.results td.count") == ["0%", "3", "100%", "0"]
    for view in ("overview", "sites", "trends", "changes", "leads", "sharing", "concerns"):
        reader.open(law="questions", view=view, **({"mandate": "police"} if view == "trends" else {}))
        assert not reader.texts("[role=alert]")
        assert not any(word in reader.texts("main")[0] for word in ("Gaps", "0001-01-01"))
    reader.open(law="questions", view="site", site="tidepool.example")
    assert any("courts and law enforcement" in marked for marked in reader.texts("mark"))
