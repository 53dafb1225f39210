"""Group anomalies into patterns by their explanations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# Linkage needs every pair's distance: 100,000 rows would take 40 GB, and these take 0.1 GB.
MOST_LINKED = 3000
SIMILAR = 0.8


@dataclass(frozen=True)
class Clustering:
    """Average-linkage clusters, numbered from 1 by falling size."""

    labels: np.ndarray
    silhouettes: dict[int, float]  # by the number of clusters
    linked: np.ndarray  # the rows that the tree was built on
    tree: np.ndarray  # SciPy's linkage matrix


def cluster(points: np.ndarray, max_clusters: int, seed: int) -> Clustering:
    """Cut the average-linkage tree where the silhouette is highest.

    Of more than `MOST_LINKED` rows a random sample is linked, and each other row joins the
    cluster that average linkage would merge it with: the nearest in mean distance.
    """
    # Slow to import, and daily scoring needs only `recurring_patterns`.
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import cdist, pdist, squareform

    linked = np.sort(np.random.default_rng(seed).permutation(len(points))[:MOST_LINKED])
    labels = np.ones(len(points), int)
    if len(points) < 3:
        return Clustering(labels, {}, linked, np.empty((0, 4)))
    distances = pdist(points[linked])
    tree, square = linkage(distances, "average"), squareform(distances)
    cuts = [fcluster(tree, k, "maxclust") for k in range(2, min(max_clusters + 1, len(linked)))]
    by_count = {int(cut.max()): cut for cut in cuts if cut.max() > 1}
    silhouettes = {count: _silhouette(square, cut) for count, cut in by_count.items()}
    if silhouettes:
        best = by_count[max(silhouettes, key=silhouettes.__getitem__)]
        if len(linked) < len(points):
            members = np.eye(best.max())[best - 1]
            for rows in np.array_split(np.arange(len(points)), len(points) // MOST_LINKED):
                mean = cdist(points[rows], points[linked]) @ members / members.sum(axis=0)
                labels[rows] = mean.argmin(axis=1) + 1
        labels[linked] = best
    by_size = np.argsort(np.argsort(-np.bincount(labels)[1:], kind="stable"))
    return Clustering(by_size[labels - 1] + 1, silhouettes, linked, tree)


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    from sklearn.metrics import silhouette_score

    return float(silhouette_score(distances, labels, metric="precomputed"))


def recurring_patterns(sensors: pd.DataFrame) -> pd.Series:
    """Number each alarm as the first earlier one whose sensors had like shares and directions.

    `sensors` has the rows of `alarm_sensors`. Later alarms never change an earlier one's pattern.
    """
    signed = sensors["share"] * np.where(sensors["observed"] < sensors["expected"], -1, 1)
    profiles = sensors.assign(signed=signed).pivot(index="id", columns="sensor", values="signed")
    leaders = np.empty((0, profiles.shape[1]))
    patterns = []
    for profile in profiles.fillna(0).to_numpy():
        direction = profile / np.linalg.norm(profile)
        similarity = leaders @ direction
        if similarity.max(initial=0) < SIMILAR:
            leaders = np.vstack([leaders, direction])
            patterns.append(len(leaders))
        else:
            patterns.append(int(similarity.argmax()) + 1)
    return pd.Series(patterns, profiles.index, int)
