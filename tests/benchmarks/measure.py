"""One measurement in a fresh process: SCRIPT FUNCTION JSON_ARGUMENTS prints its figures as a line of JSON."""

import json
import resource
import sys
import time
from contextlib import contextmanager
from importlib.metadata import version
from statistics import median

TARGET = "bad"


@contextmanager
def timed():
    """Gives a dict that then holds the block's seconds, and the process's peak memory until its end."""
    figures, start = {}, time.perf_counter()
    yield figures
    figures["seconds"] = time.perf_counter() - start
    figures["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def auc(test, risk):
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    return roc_auc_score(pd.read_parquet(test, columns=[TARGET])[TARGET], risk)


def each_row(score, rows, as_dicts=False):
    """The median time of scoring one row, a different row each time."""
    seconds = []
    for row in rows[:100].to_dict("records") if as_dicts else [rows.iloc[[place]] for place in range(100)]:
        with timed() as figures:
            score(row)
        seconds.append(figures["seconds"])
    return {"seconds": median(seconds)}


def versions(names):
    return {name: version(name) for name in names}


def serve(functions):
    function = (functions | {"versions": versions})[sys.argv[1]]
    print(json.dumps(function(**json.loads(sys.argv[2]))))
