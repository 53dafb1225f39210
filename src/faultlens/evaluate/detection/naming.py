"""Whether the explanations name the sensors that truly show each fault."""

import pandas as pd

from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.metrics import method_means, ranking_scores


def naming_table(runs: Runs) -> pd.DataFrame:
    """Means over the tested faults whose sensors are known, whether alarmed or not.

    A fault with k true sensors has the hit rate: true ones among the k ranked first, over k.
    """
    rows = []
    for run in runs.values():
        for fault in run.tested_faults:
            if not (fault.onset_known and (causes := run.causes(fault))):
                continue
            times = run.tested.index[fault.covers(run.tested.index)]
            during = run.explained_at(times).contributions[run.monitor.features.sensors]
            z = run.z_scores[0].loc[during.index].abs()
            weights = {"contributions": during.sum(), "largest z-score": z.sum()}
            rows += ranking_scores(weights, causes, during.shape[1])
    return method_means(rows, "faults")
