import pytest

from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.statements.ticked_rows import with_rows_marked_no
from smallprint.udfs.text.segment import Segment


@pytest.mark.parametrize(
    ("topic", "column", "mark", "stance"),
    [
        ("sensitive_data.biometric", "Collected", "NO", "denies"),
        ("sensitive_data.biometric", "", "Collected: No", "denies"),
        ("sensitive_data.biometric", "Collected", "Yes", "affirms"),
        ("sensitive_data.biometric", "Sold or shared", "No", "affirms"),
        ("sensitive_data.biometric", "", "No one else sees them.", "affirms"),
        ("L3", "Collected", "No", "affirms"),
    ],
)
def test_a_row_marked_no_denies_its_kind_of_data(topic, column, mark, stance):
    cells = [("Category", "Biometric information"), ("Examples", "Fingerprints"), (column, mark)]
    segments = [Segment(text, f"What we collect > {head}", "cell", 0) for head, text in cells]
    statements = [Statement(topic, "affirms", 0.9, at) for at in (0, 1)]
    assert [each.stance for each in with_rows_marked_no(statements, segments)] == [stance, stance]
