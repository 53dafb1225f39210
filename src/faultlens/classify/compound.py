"""A model of compound faults: fit, save, load and predict."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from faultlens.classify.labelsets import as_text, indicators, labels_in
from faultlens.classify.multilabel import Neighbours, Voters, fit_method
from faultlens.classify.projection import Projection
from faultlens.classify.prototypes import Prototypes
from faultlens.config.compound import Learning
from faultlens.stored import arrays_of, part_from, read_model, write_model
from faultlens.vibration.segments import Cutter, Segments

if TYPE_CHECKING:
    from faultlens.classify.convolution import Convolution

KIND = "compound model"
PARTS = ("convolution", "projection", "classifier")
PLAIN = ("method", "labels", "healthy", "rpm_range", "reader")


@dataclass(frozen=True)
class CompoundModel:
    cutter: Cutter
    method: str
    labels: list[str]
    healthy: str
    rpm_range: list[float]
    reader: dict[str, Any]
    convolution: "Convolution | None" = None
    projection: Projection | None = None
    classifier: Prototypes | Voters | Neighbours | None = None

    @classmethod
    def fit(cls, data: Segments, rows: np.ndarray, settings: Learning, seed: int) -> Self:
        model = cls.fit_features(data, rows, settings, seed)
        return model.fit_classifier(model.encode(data.values, rows), data, rows, settings, seed)

    @classmethod
    def fit_features(cls, data: Segments, rows: np.ndarray, settings: Learning, seed: int) -> Self:
        """All but the classifier, from `rows` alone. The paper's six methods share this much."""
        own, plain = data.rows.iloc[rows], settings.method == "prototypes"
        labels = labels_in(own["labels"])
        if labels != [data.healthy] and (plain or not settings.normal_is_label):
            labels = [label for label in labels if label != data.healthy]
        speeds = [float(own["rpm"].min()), float(own["rpm"].max())]
        reader = data.reader | {"recordings": data.reader["recordings"] | {"files": []}}
        model = cls(
            data.cutter, settings.method, labels, data.healthy, speeds, reader | {"cache": None}
        )
        if plain:
            return model
        sample = np.sort(np.random.default_rng(seed).permutation(rows)[: settings.feature_sample])
        features = np.asarray(data.values[sample])
        if not data.cutter.grid:
            from faultlens.classify.convolution import Convolution  # torch takes seconds to import

            truth = indicators(data.rows["labels"].iloc[sample], labels)
            convolution = Convolution.fit(features, truth, settings.filter_epochs, seed)
            features = np.concatenate(list(convolution.batches(data.values, sample)))
            model = replace(model, convolution=convolution)
        return replace(model, projection=Projection.fit(features, settings.components, seed))

    def fit_classifier(
        self, codes: np.ndarray, data: Segments, rows: np.ndarray, settings: Learning, seed: int
    ) -> Self:
        own = data.rows.iloc[rows]
        truth = indicators(own["labels"], self.labels)
        if settings.method == "prototypes":
            rpm, layout = own["rpm"].to_numpy(), self.cutter.layout()
            nearest = Prototypes.fit(
                codes, rpm, truth, layout, settings.shrinkage, settings.novelty
            )
            return replace(self, classifier=nearest)
        sizes = settings.labelset_size, settings.neighbours
        classifier = fit_method(settings.method, codes, truth, seed, *sizes)
        return replace(self, method=settings.method, classifier=classifier)

    def encode(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What the classifier reads of some inputs."""
        if not self.projection:
            return np.asarray(values[rows])
        # Small results kept between large temporaries would fragment the heap by gigabytes.
        codes, done = np.empty((len(rows), len(self.projection.offset)), np.float32), 0
        for batch in self.convolution.batches(values, rows) if self.convolution else [values[rows]]:
            codes[done : done + len(batch)] = self.projection.apply(batch)
            done += len(batch)
        return codes

    def classify(self, codes: np.ndarray, rpm: np.ndarray) -> np.ndarray:
        """Labels as a;b."""
        assert self.classifier
        if isinstance(self.classifier, Prototypes):
            return as_text(self.classifier.predict(codes, rpm), self.labels, self.healthy)
        return as_text(self.classifier.predict(codes), self.labels, self.healthy)

    def predict(self, values: np.ndarray, rpm: np.ndarray) -> np.ndarray:
        return self.classify(self.encode(values, np.arange(len(values))), rpm)

    def save(self, folder: Path) -> None:
        arrays = arrays_of({name: getattr(self, name) for name in PARTS})
        description = {name: getattr(self, name) for name in PLAIN}
        write_model(folder, KIND, description | {"cutter": asdict(self.cutter)}, arrays)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        return read_model(folder, KIND, cls._built)

    @classmethod
    def _built(cls, description: dict[str, Any], arrays: Mapping[str, Any]) -> Self:
        stored = {name.partition(".")[0] for name in arrays}
        own = {"prototypes": Prototypes, "ml_knn": Neighbours}.get(description["method"], Voters)
        kinds: dict[str, Any] = {"projection": Projection, "classifier": own}
        if "convolution" in stored:
            from faultlens.classify.convolution import Convolution

            kinds["convolution"] = Convolution
        parts = {part: part_from(arrays, part, kinds[part]) for part in stored}
        plain = {name: description[name] for name in PLAIN}
        return cls(Cutter.restored(description["cutter"]), **plain, **parts)
