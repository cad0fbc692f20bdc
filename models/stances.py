"""The folder of the stance and scope models, which serve whichever model is chosen. Its README.md is their card."""

from pathlib import Path

FOLDER = Path(__file__).parent / "stance_weights"
NGRAM_NETWORK, SCOPE = "ngrams.npz", "scope.npz"
