"""Evaluate a diagnosis: its scores beside the baselines, its causes, and the paper's study."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import faultlens.evaluate.diagnosis.classes as classes
from faultlens.classify.classifier import UNKNOWN, Classifier, refused
from faultlens.classify.samples import NO_CASE, Samples
from faultlens.evaluate.diagnosis.causes import describe_causes
from faultlens.evaluate.diagnosis.paper import diagnosis_study
from faultlens.evaluate.diagnosis.run import Outcome
from faultlens.evaluate.study import Study
from faultlens.evaluate.variants import compare_variants
from faultlens.explain.diagnoses import Explanations
from faultlens.logs.names import counted, listed

WEAK_F1 = 0.5


def evaluate_diagnosis(
    outcomes: list[Outcome],
    model: Classifier,
    held_out: pd.DataFrame,
    explanations: Explanations,
    public: str | None,
    published: Mapping[str, pd.DataFrame],
) -> tuple[Study, pd.DataFrame]:
    """The study and the features' importance. `outcomes` holds the main variant first."""
    main, study = outcomes[0], Study()
    board = published["diagnosis_public"]
    _scores(study, main, board[board["dataset"] == public].drop(columns="dataset"))
    _giveaways(study, main)
    _classes(study, main)
    _model(study, main, model)
    _unknown(study, main, held_out)
    importance = describe_causes(study, main.samples, explanations)
    study.findings += main.samples.notes
    repeats = [outcome for outcome in outcomes if outcome.variant.swept is not None]
    compare_variants(study, [(o.variant, o.summary) for o in repeats])
    if main.variant.settings.paper:
        diagnosis_study(study, outcomes, explanations, importance, published)
    return study, importance


def predictions_table(samples: Samples, held: pd.DataFrame, model: Classifier) -> pd.DataFrame:
    """A row per input row. Rows without a label are new to the final model, which gets them."""
    rest = samples.features.drop(index=held.index)
    found = pd.concat([held, model.predict(rest)]).sort_index() if len(rest) else held
    about = samples.rows.filter(["asset", "time", "file", "line", "group"])
    first = {"actual": samples.rows["label"], "predicted": found["predicted"]}
    first["fold"] = found["fold"].astype("Int64" if len(rest) else "int64")
    return about.assign(**first).join(found.drop(columns=["predicted", "fold"]))


def _scores(study: Study, main: Outcome, board: pd.DataFrame) -> None:
    actual, found = main.actual, main.predictions
    dumb = classes.summary(actual, classes.majority(actual, found["fold"]))
    rows = {"this model": main.summary}
    if main.grouped is not None:
        rows["this model, grouped folds"] = classes.summary(actual, main.grouped["predicted"])
        study.metrics["grouped_macro_f1"] = rows["this model, grouped folds"]["macro_f1"]
    rows |= {"majority class": dumb, "chance": classes.chance(actual)}
    table = pd.DataFrame(rows).T.reset_index(names="method")
    study.tables["scores"] = pd.concat([table, board], ignore_index=True) if len(board) else table
    protocol = _protocol(main)
    study.metrics |= main.summary | classes.calibration(actual, found)
    study.metrics |= {f"majority_{name}": dumb[name] for name in ("macro_f1", "accuracy")}
    study.metrics |= {"rows": len(actual), "classes": actual.nunique(), "split": protocol}
    study.figure_data["calibration"] = classes.reliability(actual, found)
    study.findings.append(
        f"Macro F1 {main.summary['macro_f1']:.3f} and accuracy {main.summary['accuracy']:.1%} on "
        f"{len(actual):,} rows of {actual.nunique()} classes, tested in {protocol}. Always naming "
        f"the commonest class scores {dumb['macro_f1']:.3f} and {dumb['accuracy']:.1%}."
    )
    if main.summary["macro_f1"] < rows["chance"]["macro_f1"] + 0.1:
        study.findings[0] += " That is little better than chance: do not rely on this model."
    if main.grouped is not None:
        study.findings.append(
            "Shuffled folds put neighbouring rows on both sides. With grouped folds, macro F1 is "
            f"{study.metrics['grouped_macro_f1']:.3f}."
        )


def _protocol(main: Outcome) -> str:
    count, loose = main.predictions["fold"].nunique(), main.cases == NO_CASE
    if main.variant.settings.split == "random":
        return f"{count} shuffled folds"
    if loose.all():
        return f"{count} consecutive blocks of each class"
    return (
        f"{count} folds that keep each {'group' if 'group' in main.samples.rows else 'case'} whole"
    )


def _giveaways(study: Study, main: Outcome) -> None:
    """A fault code or a run's number scores perfectly, and is of no use on a new row."""
    by_class = main.samples.features.loc[main.actual.index].groupby(main.actual)
    low, high = by_class.min(), by_class.max()
    apart = (np.sort(low, axis=0)[1:] > np.sort(high, axis=0)[:-1]).all(axis=0)
    if names := list(low.columns[apart]):
        study.findings.append(
            f"One column is enough to tell all classes apart: {listed(names)}. If that is a code, "
            "a number or a time and not a measurement, the scores mean nothing: `ignore` it."
        )


def _classes(study: Study, main: Outcome) -> None:
    actual, predicted = main.actual, main.predictions["predicted"]
    table = classes.class_scores(actual, predicted)
    if (cased := main.cases != NO_CASE).any():
        table["cases"] = main.cases[cased].groupby(actual).nunique()
    wrong = predicted[predicted != actual]
    table["mistaken_for"] = wrong.groupby(actual).agg(lambda names: names.mode()[0]).astype("str")
    study.tables["classes"] = table.reset_index()
    columns = list(dict.fromkeys([*table.index, *predicted.unique()]))
    matrix = pd.crosstab(actual, predicted).reindex(columns=columns, fill_value=0)
    study.figure_data["confusion"] = matrix.rename_axis(index=None, columns=None)
    study.tables["confusion"] = matrix.reset_index(names="actual \\ predicted")
    untested = table.index[main.predictions["fold"].groupby(actual).nunique() < 2]
    if len(untested):
        study.findings.append(
            f"A single row or case cannot be both learned and tested, so these classes score 0: "
            f"{listed(list(untested))}. The stored model knows them."
        )
    weak = table.drop(untested).query(f"f1 < {WEAK_F1}").sort_values("f1")
    if len(weak):
        names = [f"{c.Index} (F1 {c.f1:.2f}, {counted(c.rows, 'row')})" for c in weak.itertuples()]
        study.findings.append(f"Poorly recognised: {listed(names)}.")


def _model(study: Study, main: Outcome, model: Classifier) -> None:
    study.metrics["model"] = members = model.weights
    study.metrics["features"] = len(model.prepare.names)
    if model.blend:
        study.tables["blends"] = main.blends.fillna(0)
        parts = ", ".join(f"{name} ({weight:.0%})" for name, weight in members.items())
        study.findings.append(
            f"The stored model is {parts}; each fold made its own choice. The likeliest class's "
            f"probability is off by {study.metrics['calibration_error']:.1%} on average."
        )
    if dropped := [name for name in main.samples.features if name not in model.prepare.names]:
        study.tables["dropped_features"] = pd.DataFrame({"feature": dropped})
        varying = main.samples.features.loc[main.actual.index, dropped].nunique().max() > 1
        weak = " or weakly correlated with the class" * int(varying)
        study.findings.append(f"Not used, for being constant{weak}: {listed(dropped)}.")


def _unknown(study: Study, main: Outcome, held_out: pd.DataFrame) -> None:
    if held_out.empty:
        return
    study.tables["unknown"] = held_out
    familiar = (refused(main.predictions) & (main.actual != UNKNOWN)).mean()
    shares = held_out["called_unknown"]
    study.metrics |= {"unknown_rate": familiar, "unknown_rate_left_out": shares.mean()}
    study.findings.append(
        f"{familiar:.2%} of the tested rows were called '{UNKNOWN}', and count as errors. Of a "
        f"class left out of training, {shares.mean():.0%} are ({shares.min():.0%} to "
        f"{shares.max():.0%} by class): a new fault that resembles a known class gets its name."
    )
