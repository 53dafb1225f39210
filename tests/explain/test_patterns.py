import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score

from faultlens.explain.alarms import Explanation, alarm_sensors, alarm_spans, number_alarms
from faultlens.explain.patterns import cluster, recurring_patterns


def blobs(rows, count=5):
    rng = np.random.default_rng(0)
    truth = rng.choice(count, rows, p=np.arange(1, count + 1) / (count * (count + 1) / 2))
    return 3 * np.eye(13)[truth] + rng.normal(0, 0.2, (rows, 13)), truth


def test_clusters_are_those_of_average_linkage_at_the_best_silhouette():
    points = np.random.default_rng(3).exponential(size=(140, 4))
    theirs = {
        k: AgglomerativeClustering(k, linkage="average").fit_predict(points) for k in range(2, 9)
    }
    silhouettes = {k: silhouette_score(points, labels) for k, labels in theirs.items()}
    ours = cluster(points, 8, seed=0)
    assert ours.silhouettes == pytest.approx(silhouettes)
    assert adjusted_rand_score(ours.labels, theirs[max(silhouettes, key=silhouettes.get)]) == 1


def test_a_hundred_thousand_anomalies_are_all_clustered_in_little_memory():
    points, truth = blobs(100_000)
    tracemalloc.start()
    labels = cluster(points, 10, seed=0).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert labels.tolist() == (5 - truth).tolist()  # the largest cluster is the first
    assert peak < 400e6


@pytest.mark.parametrize("points", [np.zeros((0, 2)), np.eye(2), np.ones((9, 2))])
def test_too_few_or_equal_anomalies_are_one_cluster(points):
    assert cluster(points, 10, seed=0).labels.tolist() == [1] * len(points)


def test_an_alarm_ends_at_a_quiet_row_or_a_long_pause_and_names_its_sensors():
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta([0, 1, 2, 3, 4, 40], "h")
    scores = pd.DataFrame({"score": [4, 6, 0, 2, 3, 5.0], "alarm": [1, 1, 0, 1, 1, 1]}, times)
    scores = scores.astype({"alarm": bool})
    ids = number_alarms(scores, pd.Timedelta(hours=1))
    assert ids.tolist() == [1, 1, 2, 2, 3]
    assert alarm_spans(scores, ids).loc[1].tolist() == [times[0], times[1], 6]

    parts = {"a": [1, 1, 0, 2, 3, -1], "b": [2, 4, 0, 0.1, 0, -2], "load": [1, 1, 0, 0, 0, 8]}
    inputs = pd.DataFrame({name: np.arange(6.0) for name in parts}, times)
    explanation = Explanation(
        pd.DataFrame(parts, times, dtype=float), -inputs, scores["score"] * 0, inputs * 0
    )
    assert alarm_sensors(ids, explanation, inputs, ["a", "b"]).to_numpy().tolist() == [
        [1, "b", 0.75, 1, -1, "level"],
        [1, "a", 0.25, 0, 0, "level"],
        [2, "a", 1, 4, -4, "level"],
        [3, "a", 1, 5, -5, "level"],
    ]


def test_an_alarm_joins_an_earlier_one_with_the_same_sensors_in_the_same_direction():
    rows = [(1, "a", 1, 9), (2, "b", 1, 9), (3, "a", 0.8, 9), (3, "b", 0.2, 9), (4, "a", 1, -9)]
    sensors = pd.DataFrame(rows, columns=["id", "sensor", "share", "observed"]).assign(expected=0)
    assert recurring_patterns(sensors).to_dict() == {1: 1, 2: 2, 3: 1, 4: 3}
