"""The declared version of each stage's code. Raise one when a change to the code changes that stage's output.

Lakes then redo the stage. `tests/test_recorded.py` fails if the output changes and the version does not.
Weights and settings need no version, since the ids hash them: see `models/identity.py`.
"""

VERSIONS = {"clean": 4, "annotate": 6, "questions": 3, "audit": 3}
