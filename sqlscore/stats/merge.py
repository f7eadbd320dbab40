"""The best merge of ordered pre-bins under a trend, exactly, by dynamic programming."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from sqlscore.stats.woe import shrunk_rate

RISE, FALL = 0, 1
# Each shape's last step, and the shape that a path had before it turned.
SHAPES = {
    "ascending": (RISE, "ascending"),
    "descending": (FALL, "descending"),
    "peak": (FALL, "ascending"),
    "valley": (RISE, "descending"),
}
TURN_PENALTY = 3.0  # a peak or valley must add this much log-likelihood, plus TURN_SHARE of the whole gain
TURN_SHARE = 0.03


def best_merge(
    goods: np.ndarray,
    bads: np.ndarray,
    *,
    trend: str,
    min_count: float,
    sizes: np.ndarray | None = None,
    min_rare: float = np.inf,
    turn_penalty: float = TURN_PENALTY,
    max_bins: int,
    min_gain: float,
    prior: tuple[float, float],
) -> tuple[list[int], str]:
    """The pre-bins that start a bin, and the trend of the bad rate.

    A bin needs `min_count` of `sizes`, by default its rows, or else `min_rare` of the rarer class.
    Each bin must add `min_gain` to the log-likelihood. `prior` holds the goods and bads that shrink a bin's rate.
    """
    total_goods, total_bads = np.r_[0, goods.cumsum()], np.r_[0, bads.cumsum()]
    # [i, j] is the bin of pre-bins i to j - 1. Rounding hides the order in which an engine added weights.
    good = np.round(total_goods - total_goods[:, None], 6).clip(0)
    bad = np.round(total_bads - total_bads[:, None], 6).clip(0)
    count = np.maximum(good + bad, 1e-300)
    gain: Any = sum(side * np.log(np.maximum(side / count, 1e-300)) for side in (good, bad)) - min_gain
    single = gain[0, -1]
    rare = bad if total_bads[-1] <= total_goods[-1] else good
    reached = np.r_[0, (goods + bads if sizes is None else sizes).cumsum()]
    gain[(np.round(reached - reached[:, None], 6) < max(min_count - 1e-6, 1e-9)) & (rare < min_rare)] = -np.inf
    gain[0, -1] = single
    gain = np.round(gain, 7)
    steps = _steps(np.stack([bad / count, shrunk_rate(good, bad, prior)]), any_way=trend == "none")

    shapes = list(SHAPES) if trend == "auto" else ["ascending" if trend == "none" else trend]
    best = _paths(gain, steps, shapes, None)
    turn = turn_penalty + TURN_SHARE * (max(paths[..., -1].max() for paths in best.values()) - gain[0, -1])
    shape = max(shapes, key=lambda name: best[name][..., -1].max() - turn * (SHAPES[name][1] != name))
    starts = _starts(best, steps, shape, counted=False)
    if len(starts) > max_bins:
        starts = _starts(_paths(gain, steps, [shape], max_bins), steps, shape, counted=True)
    return starts, shape if trend == "auto" else trend


def _steps(rates: np.ndarray, any_way: bool) -> list[np.ndarray]:
    """steps[i][way, h, j - i - 1] is 0 if bin [i, j) may follow bin [h, i) that way by both rates, and else -inf."""
    size = rates.shape[1] - 1
    earlier, later, ends = _neighbours(size)
    gaps = rates.reshape(2, -1).take(later, axis=1) - rates.reshape(2, -1).take(earlier, axis=1)
    allowed = np.stack([(np.minimum(*gaps) > 1e-12) | any_way, np.maximum(*gaps) < -1e-12])
    steps = np.array([-np.inf, 0]).take(allowed.view(np.uint8))
    return [steps[:, start:end].reshape(2, i, size - i) for i, (start, end) in enumerate(pairwise(ends))]


@lru_cache(maxsize=16)
def _neighbours(size: int) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The flat places of every two bins that meet, in the order of where they meet; and where each such run ends."""
    below = np.less.outer(range(size + 1), range(size + 1))
    i, h, j = np.nonzero(below.T[:, :, None] & below[:, None, :])
    return h * (size + 1) + i, i * (size + 1) + j, np.searchsorted(i, range(size + 1)).tolist()


def _paths(gain: np.ndarray, steps: list[np.ndarray], shapes: list[str], max_bins: int | None) -> dict[str, np.ndarray]:
    """best[shape][k, i, j] is the best path that ends with bin [i, j), its k-th; without max_bins, k is not kept."""
    names = [name for name in SHAPES if name in shapes or name in (SHAPES[shape][1] for shape in shapes)]
    ways, origins = np.array([(SHAPES[name][0], names.index(SHAPES[name][1])) for name in names]).T
    size, shift = len(gain) - 1, int(max_bins is not None)
    best = np.full((len(names), max_bins or 1, size + 1, size + 1), -np.inf)
    best[:, 0, 0] = gain[0]
    for i in range(1, size):
        before = best[:, : best.shape[1] - shift, :i, i, None]
        reach = np.maximum(before, before.take(origins, axis=0)) + steps[i].take(ways, axis=0)[:, None]
        np.add(np.maximum.reduce(reach, axis=2), gain[i, i + 1 :], out=best[:, shift:, i, i + 1 :])
    return dict(zip(names, best, strict=True))


def _starts(best: dict[str, np.ndarray], steps: list[np.ndarray], shape: str, counted: bool) -> list[int]:
    """Walk the best path back from its end. It need not have turned."""
    shape = max((SHAPES[shape][1], shape), key=lambda name: best[name][..., -1].max())
    ends = best[shape][..., -1]
    k, i = divmod(int(ends.argmax()), ends.shape[1])
    starts, j = [i], ends.shape[1] - 1
    while i:
        k -= counted
        way, origin = SHAPES[shape]
        choices = np.array([best[shape][k, :i, i], best[origin][k, :i, i]]) + steps[i][way, :, j - i - 1]
        turned, h = divmod(int(choices.argmax()), i)
        shape, i, j = origin if turned else shape, h, i
        starts.append(i)
    return starts[::-1]
