import numpy as np
import pytest

from ruisui.neural.dropout import dropout


@pytest.mark.parametrize("share", [0.0, 0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    thinned = np.asarray(dropout(np.ones((500, 400), np.float32), share, np.uint32(7), 0))
    assert (thinned == 0).mean() == pytest.approx(share, abs=0.005)
    assert thinned.mean() == pytest.approx(1, abs=0.01)


def test_layers_and_batches_drop_independently():
    ones = np.ones(200_000, np.float32)
    masks = [dropout(ones, 0.5, np.uint32(seed), layer) for seed, layer in [(7, 0), (7, 1), (90_001, 0)]]
    assert np.corrcoef(masks) == pytest.approx(np.eye(3), abs=0.01)
