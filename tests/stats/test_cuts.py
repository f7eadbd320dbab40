import numpy as np
import pytest

from sqlscore.stats.cuts import prebin_starts, roundest


@pytest.mark.parametrize(
    ("above", "up_to", "cut"),
    [(3497.2183, 3502.9, 3500), (0.2, 0.1 + 0.2, 0.3), (-3, 8, 0), (-26, -21, -25), (99, 100, 100), (100, 101, 101)],
)
def test_the_cut_is_the_roundest_number_in_the_gap(above, up_to, cut):
    assert roundest(above, up_to) == cut


def test_a_cut_parts_any_two_numbers():
    random = np.random.default_rng(0)
    for above in (random.normal(size=500) * 10.0 ** random.integers(-320, 308, 500)).tolist():
        for up_to in (float(np.nextafter(above, np.inf)), above + abs(above) * random.random() + 1e-320):
            assert above < roundest(above, up_to) <= up_to


def test_prebins_are_about_equal_in_rows():
    starts = prebin_starts(np.tile([10.0, 8, 2], (1000, 1)), np.zeros(1000), 20)
    assert starts[0] == 0 and len(starts) < 30
    assert 0 < np.diff([*starts, 1000]).min() <= np.diff([*starts, 1000]).max() <= 55
