"""Score vibration recordings with a `compound` model. One that is given again replaces itself."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from faultlens.classify.compound import CompoundModel
from faultlens.config.recordings import Recordings
from faultlens.errors import InputError
from faultlens.jobs.compound_scoring import Scored, score_recording
from faultlens.scoring.call import Call
from faultlens.scoring.checks import Doubt
from faultlens.scoring.given import FRAME, Given
from faultlens.stored import read_annex
from faultlens.vibration.sheet import Entry, read_sheets

LEVEL_MARGIN = 12  # dB, four times the amplitude


class Sheets:
    def __init__(self, call: Call) -> None:
        model = CompoundModel.load(call.models.folder)
        reading = model.reader["reading"] | dict(call.options.reading)
        self.model = replace(model, reader=model.reader | {"reading": reading})
        self.profile = read_annex(call.models.folder)[0]
        self.history, self.ledger = call.history, call.ledger
        self.options, self.outcome = call.options, call.outcome

    def take(self, file: Given) -> None:
        settings = Recordings(**self.model.reader["recordings"])
        base = Path.cwd() if file.name == FRAME else None
        for entry in read_sheets([file.path], settings, base):
            mark = self.ledger.mark(Path(entry.path), asdict(entry))
            if self.ledger.assets(mark) is None:
                try:
                    if self._take(entry):
                        self.ledger.enter(mark, [])
                except InputError as error:
                    self.outcome.fail(error, file=entry.path)

    def _take(self, entry: Entry) -> bool:
        scored = score_recording(self.model, entry)
        if not self.outcome.admits(self._doubts(scored), self.options, "", entry.file):
            return False
        known = self.history.recall("recordings") or {}
        content = hashlib.sha256(scored.recording.signal.tobytes()).hexdigest()
        part = known.get(content, {"part": len(known)})["part"]
        if content not in known and any(other["file"] == entry.file for other in known.values()):
            self.outcome.note("An earlier recording had this name. Both are kept.", file=entry.file)
        verdict = scored.diagnosis.iloc[0]
        own = {"part": part, "file": entry.file, "predicted": verdict["predicted"]}
        if known.get(content, {}).get("predicted") != own["predicted"]:
            self.outcome.rows += 1
            told = verdict[["file", "predicted", "agreement", "evidence"]].to_dict()
            self.outcome.diagnoses.append(told | {"fault": own["predicted"] != self.model.healthy})
        self.history.remember("recordings", known | {content: own})
        self.history.put("predictions", scored.predictions, part)
        self.history.put("diagnoses", scored.diagnosis, part)
        return True

    def _doubts(self, scored: Scored) -> Iterator[Doubt]:
        """None stops a recording: a grave fault is loud too, and spectra suit any higher rate."""
        if notes := scored.diagnosis["notes"].iloc[0]:
            yield Doubt("damage", notes)
        rate, grid = scored.recording.sample_rate, self.model.cutter.grid
        rates = self.profile.get("sample_rates", [2 * grid.top_hertz if grid else rate])
        if all(abs(rate / usual - 1) > 0.01 for usual in rates):
            usual = " or ".join(f"{usual:g}" for usual in rates)
            yield Doubt("rate", f"Another sampling rate: {rate:g} Hz, and {usual} in training.")
        low, high = self.profile.get("levels", [scored.level] * 2)
        if (excess := max(scored.level - high, low - scored.level)) > LEVEL_MARGIN:
            side = "above the loudest" if scored.level > high else "below the quietest"
            yield Doubt(
                "units",
                f"Its level is {excess:.0f} dB {side} in training. Check the unit and the gain: "
                "g and m/s² are 20 dB apart.",
            )
