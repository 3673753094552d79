from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ruisui.formal.grouping import group


@given(st.lists(st.integers(0, 9) | st.integers(0, 2**64 - 1)), st.integers(1, 3))
def test_groups_equal_a_dictionarys(keys, least):
    expected = {}
    for place, key in enumerate(keys):
        expected.setdefault(key, []).append(place)
    places, bounds = group(np.array(keys, np.uint64), least)
    found = [places[start:stop].tolist() for start, stop in pairwise(bounds)]
    assert found == [each for each in expected.values() if len(each) >= least]
