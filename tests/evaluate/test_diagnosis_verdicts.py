import numpy as np
import pandas as pd
import pytest

from faultlens.classify.samples import NO_CASE, Samples
from faultlens.evaluate.diagnosis.analysis import _giveaways
from faultlens.evaluate.diagnosis.claims import _explainers
from faultlens.evaluate.diagnosis.run import Outcome
from faultlens.evaluate.study import Study


def test_a_column_that_repeats_the_label_is_pointed_out():
    rows = pd.DataFrame({"label": [*"aabbcc", None], "case": NO_CASE})
    features = pd.DataFrame({"code": [7, 7, 1, 1, 3, 4, 1], "hot": [0, 1, 1, 0, 9, 8, 0]})
    samples, study = Samples(features.assign(flat=1, empty=np.nan), rows), Study()
    _giveaways(study, Outcome(None, samples, None, None, None))
    assert len(study.findings) == 1
    assert "apart: code. " in study.findings[0]


@pytest.mark.parametrize(("features", "verdict"), [(8, "not testable"), (203, "holds")])
def test_lists_of_twenty_are_compared_only_among_many_features(features, verdict):
    top = min(20, features)
    agreement = pd.DataFrame({"common_of_top_20": [top] * 3, "chance": top**2 / features})
    agreement = agreement.assign(pairs=5, same_first=0.8)
    lists = pd.DataFrame({"rank": [1], "DNN SHAP": "a *", "DT LIME": "a"})
    study = Study(
        {"features": features}, {"explainer_agreement": agreement, "table4_top_features": lists}
    )
    _explainers(study)
    assert [claim["verdict"] for claim in study.claims] == [verdict] * 3
