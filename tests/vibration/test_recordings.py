"""The sheet and the signal files, as people save them."""

import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat, wavfile

from faultlens.config.reading import Reading
from faultlens.config.recordings import Recordings
from faultlens.errors import InputError
from faultlens.vibration.catalogue import Reader, check_all
from faultlens.vibration.recording import read_recording
from faultlens.vibration.sheet import Entry, read_sheets

RATE, RPM = 2000, 1200
TIME = np.arange(2000) / RATE
PULSES = 0.9 * ((TIME * RPM / 60 - 0.305) % 1 < 0.1)
DATA = np.column_stack([np.random.default_rng(0).normal(0, 0.1, (2000, 2)), PULSES])
FRAME = pd.DataFrame(DATA, columns=["x", "y", "tach"])


def zipped(name, write):
    def save(path):
        write(inner := path.with_name(name))
        with zipfile.ZipFile(path, "w") as archive:
            archive.write(inner, f"run/{name}")

    return save


WRITERS = {
    "plain.csv": lambda p: FRAME.to_csv(p, index=False),
    "indexed.csv": FRAME.to_csv,
    "numbered.csv": lambda p: pd.DataFrame(DATA).to_csv(p, index=False),
    "german.csv": lambda p: FRAME.to_csv(p, index=False, sep=";", decimal=",", encoding="utf-16"),
    "bare.txt": lambda p: np.savetxt(p, DATA, "%15.7e"),
    "packed.csv.gz": lambda p: FRAME.to_csv(p, index=False),
    "text.zip": zipped("a.txt", lambda p: np.savetxt(p, DATA, delimiter="\t")),
    "binary.zip": zipped("a.npy", lambda p: np.save(p, DATA)),
    "table.parquet": FRAME.to_parquet,
    "short.wav": lambda p: wavfile.write(p, RATE, np.rint(DATA * 2**15).astype(np.int16)),
    "float.WAV": lambda p: wavfile.write(p, RATE, DATA.astype(np.float32)),
    "columns.npy": lambda p: np.save(p, DATA),
    "rows.npy": lambda p: np.save(p, DATA.T),
    "matrix.mat": lambda p: savemat(p, {"fs": RATE, "run": {"data": DATA}}),
    "vectors.mat": lambda p: savemat(p, {name: FRAME[name].to_numpy() for name in FRAME}),
}


def read(path, settings=None, **changes):
    entry = replace(Entry(path.name, str(path), sample_rate=RATE, tachometer=2), **changes)
    return read_recording(entry, Recordings(**settings or {}), Reading())


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_recording(tmp_path, name):
    WRITERS[name](tmp_path / name)
    recording = read(tmp_path / name)
    np.testing.assert_allclose(recording.signal, DATA[:, :2] - DATA[:, :2].mean(axis=0), atol=2e-5)
    np.testing.assert_allclose(recording.starts, 30.5 + 100 * np.arange(20), atol=1e-3)


def test_a_time_column_gives_the_rate_and_an_rpm_channel_the_speed(tmp_path):
    table = pd.DataFrame({"Time [ms]": 1000 * TIME, "x": DATA[:, 0], "speed": 1200 + 120 * TIME})
    table.to_csv(path := tmp_path / "a.csv", index=False)
    recording = read(path, sample_rate=None, tachometer=None, rpm_channel="Speed")
    assert (recording.names, recording.sample_rate) == (["x"], pytest.approx(RATE))
    seconds = recording.starts / RATE
    np.testing.assert_allclose(20 * seconds + seconds**2, np.arange(22), atol=2e-3)


def test_a_pause_in_the_time_column_is_refused(tmp_path):
    FRAME.assign(time=TIME + (TIME > 0.5)).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"a\.csv: its time jumps at 0\.5"):
        read(tmp_path / "a.csv")


def test_a_hole_in_the_time_column_is_named(tmp_path):
    FRAME.assign(time=np.where(TIME, TIME, np.nan)).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"a\.csv: column 3 lacks 1 values"):
        read(tmp_path / "a.csv", sample_rate=None)


def changed(column, values):
    data = DATA.copy()
    data[:, column] = values
    return data


@pytest.mark.parametrize(
    ("data", "changes", "message"),
    [
        (DATA[:350], {}, "too short"),
        (DATA[:20], {}, "too short"),
        (changed(2, 0), {}, "tachometer is dead"),
        (DATA, {"tachometer": 1}, "tachometer is dead"),
        (changed(2, PULSES * (TIME < 0.4)), {}, "tachometer is dead"),
        (changed(2, PULSES * (abs(TIME - 0.5) > 0.16)), {}, "tachometer"),
        (DATA, {"tachometer": 3}, "columns 0 to 2"),
        (DATA, {"rpm": 120}, "pulses_per_rev"),
        (DATA, {"sample_rate": None}, "sample rate is not known"),
        (DATA, {"tachometer": None, "rpm_channel": 2}, "rpm channel reads 0"),
        (changed(1, 3), {}, "column 1 never changes"),
        (changed(0, np.where(TIME == 0.5, np.nan, TIME % 0.1)), {}, "sample 1,000"),
        (np.array([{}], object), {}, "cannot be read as NPY"),
    ],
)
def test_a_bad_recording_is_refused_by_name(tmp_path, data, changes, message):
    np.save(tmp_path / "run 7.npy", data)
    with pytest.raises(InputError, match=rf"run 7\.npy.*{message}"):
        read(tmp_path / "run 7.npy", **changes)


@pytest.mark.parametrize("name", ["a.wav", "a.npy", "a.mat", "a.zip", "a.csv"])
@pytest.mark.parametrize("content", [b"", b"RIFF and then no signal at all" * 9])
def test_a_damaged_file_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


@pytest.mark.parametrize("line", ["0.1,0.2", "0.1,oops,0", "nan,nan,nan"])
def test_a_lost_sample_in_text_is_not_skipped(tmp_path, line):
    lines = FRAME.to_csv(index=False).splitlines()
    (tmp_path / "a.csv").write_text("\n".join([*lines[:500], line, *lines[501:]]))
    with pytest.raises(InputError, match=r"a\.csv.*(line 501|sample 499)"):
        read(tmp_path / "a.csv")


def sheet(tmp_path, text, **settings):
    (tmp_path / "runs.csv").write_text(text, encoding="utf-8")
    return read_sheets([tmp_path / "runs.csv"], Recordings(**settings))


def test_a_sheet_from_a_spreadsheet(tmp_path):
    first, second, third = sheet(
        tmp_path,
        'Pump 2 tests\n\nFile;Label;Sample rate (Hz);RPM;Tachometer;Notes\nraw\\a  1.wav;"Seal; '
        'bearing";25,6 kHz;1770,5;;loud\nb.wav;OK;;;3;\n;;;;;\nc.wav;seal;8000;900;;\n',
        sample_rate=100,
    )
    assert first == Entry(
        "raw\\a  1.wav", str(tmp_path / "raw/a  1.wav"), "Seal;bearing", "", 25_600, 1770.5
    )
    assert (second.labels, second.sample_rate, second.tachometer) == ("OK", 100, 3)
    assert third.labels == "Seal"


def test_labels_keep_their_punctuation(tmp_path):
    cells = ["mass 2,5 g", "offset +1 mm", "#2 bearing", "seal", "seal + #2 bearing", "#N/A"]
    text = "file,labels\n" + "".join(f'{n}.wav,"{cell}"\n' for n, cell in enumerate(cells))
    found = [entry.labels for entry in sheet(tmp_path, text, rpm=1500)]
    assert found == [*cells[:4], "#2 bearing;seal", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,labels,rpm\na.wav,x,5\n", "no column 'file'"),
        ("a.wav,1770\n", "needs a row of column names"),
        ("file,labels,rpm\n", "lists no recordings"),
        ("file,labels,rpm\na.wav,x,5\n./a.wav,y,5\n", "line 3.*listed twice"),
        ("file,labels,rpm\na.wav,x,5\nb.wav,y,\n", "line 3: b.wav has no speed"),
        ("file,labels,rpm\na.wav,x,5\nb.wav,y,fast\nc.wav,y,6\n", "line 3: 'fast'"),
        ("file,labels,rpm\na.wav,normal;seal,5\n", "both healthy and faulty"),
        ("file,labels,rpm\na.wav,x,-5\n", "rpm cannot be -5"),
        (
            "file,labels,rpm\na.wav,x,5\nb.wav,seal\x7f,5\nc.wav,seal,5\n",
            "line 3.*control characters",
        ),
    ],
)
def test_a_bad_sheet_is_refused_by_line(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"runs\.csv.*{message}"):
        sheet(tmp_path, text)


def test_the_odd_recording_out_is_blamed_and_the_others_are_kept(tmp_path):
    frames = {"one": FRAME[["x", "tach"]], "a": FRAME, "b": 2 * FRAME, "copy": FRAME}
    frames |= {"swapped": 3 * FRAME[["y", "x", "tach"]], "z": 4 * FRAME.rename(columns={"y": "z"})}
    for name, frame in frames.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    text = "file,labels\n" + "".join(f"{name}.csv,\n" for name in [*frames, "absent"])
    entries = sheet(tmp_path, text, sample_rate=RATE, tachometer="tach")
    catalogue, quality = check_all(entries, Reader({}, {}))
    errors = {
        file: report["error"] for file, report in quality["assets"].items() if "error" in report
    }
    assert "one.csv has 1 vibration channels, not the expected 2" in errors.pop("one.csv")
    assert "copy of a.csv" in errors.pop("copy.csv")
    assert "x, z, not the expected x, y" in errors.pop("z.csv")
    assert "no file" in errors.pop("absent.csv")
    assert not errors
    assert [item["entry"]["labels"] for item in catalogue["recordings"]] == ["normal"] * 3


@pytest.mark.parametrize(("label", "noted"), [("gut", True), ("OK", False), ("", False)])
def test_a_sheet_without_a_healthy_recording_is_noted(tmp_path, label, noted):
    entries = sheet(tmp_path, f"file,labels\na.wav,seal\nb.wav,{label}\n", rpm=1500)
    notes = check_all(entries, Reader({}, {}))[1]["notes"]
    assert any("No recording is marked healthy" in note for note in notes) == noted
