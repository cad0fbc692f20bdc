import random
from collections import defaultdict

import numpy as np
import pytest

from smallprint.udfs.text import minhash


def grouped_one_by_one(signatures):
    bands, groups = defaultdict(list), [{row} for row in range(len(signatures))]
    for row, slots in enumerate(signatures):
        for start in range(0, minhash.SLOTS, minhash.BAND_SLOTS):
            band = bands[start, *slots[start : start + minhash.BAND_SLOTS]]
            for other in band[:1] + band[-1:]:
                if np.mean(np.equal(slots, signatures[other])) >= minhash.SIMILAR:
                    for member in (merged := groups[row] | groups[other]):
                        groups[member] = merged
            band.append(row)
    return [min(group) for group in groups]


@pytest.mark.parametrize("seed", range(5))
def test_chains_of_look_alikes_share_a_template_until_a_link_is_removed(seed, monkeypatch):
    monkeypatch.setattr(minhash, "_PAIRS_AT_ONCE", 7)
    chance, signatures = random.Random(seed), []
    for _ in range(12):
        slots = [chance.getrandbits(32) for _ in range(minhash.SLOTS)]
        for _ in range(8):
            start = chance.randrange(minhash.SLOTS - 14)
            slots[start : start + 14] = [chance.getrandbits(32) for _ in range(14)]
            signatures.append(list(slots))
    chance.shuffle(signatures)
    counts = []
    for some in (signatures, signatures[24:]):
        firsts = minhash.first_alike(np.array(some, np.uint32)).tolist()
        assert firsts == grouped_one_by_one(some)
        counts.append(len(set(firsts)))
    assert 12 <= counts[0] < counts[1]


def test_no_texts_have_no_templates():
    assert len(minhash.first_alike(np.empty((0, minhash.SLOTS), np.uint32))) == 0
