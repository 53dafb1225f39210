"""What a `compound` analysis found, for a reader who wants no statistics."""

from faultlens.evaluate.compound.splits import LEAKY, MEANINGS
from faultlens.evaluate.study import Study
from faultlens.logs.names import counted, listed


def lead_with_recordings(study: Study) -> None:
    """How many recordings were named rightly, and which were not."""
    files, split = study.tables["recordings"], study.metrics["split"]
    wrong = files[~files["right"]]
    text = f"The faults of {len(files) - len(wrong):,} of {counted(len(files), 'recording')} are "
    text += f"named exactly, tested on {MEANINGS[split]}."
    study.lead(text + " Expect less of new recordings." * (split in LEAKY))

    def said(labels: str) -> str:
        return labels.replace(";", " + ") or "no fault"

    if len(wrong):
        pairs = wrong.value_counts(["actual", "predicted"]).items()
        mistakes = [
            f"{said(a)} taken for {said(p)} ({counted(n, 'recording')})" for (a, p), n in pairs
        ]
        study.lead(f"Wrong: {listed(mistakes, 3)}.")
