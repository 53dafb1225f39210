"""Read a signal file as columns of numbers: text, workbook, Parquet, WAV, NPY or MAT."""

import io
import struct
import warnings
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.io import loadmat, wavfile
from scipy.io.matlab import MatReadError

from faultlens.config.base import nearest
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.header import kind_of
from faultlens.logs.sources import Source, sources_of
from faultlens.logs.tables import TORN, open_table
from faultlens.vibration.cells import decimal_mark, numbers

BINARY = (".wav", ".npy", ".mat")
DAMAGE = (ValueError, OSError, EOFError, IndexError, TypeError, struct.error, zlib.error)


@dataclass(frozen=True)
class Columns:
    """A file's columns in its own order. One that holds text, such as time stamps, is None."""

    values: list[np.ndarray | None]
    names: list[str]  # "" where the file gives none
    sample_rate: float | None = None
    scale: float = 1.0  # turns stored integers into the signal


def read_columns(path: Path, reading: Reading, variable: str | None = None) -> Columns:
    if not path.is_file():
        others = [other.name for other in path.parent.glob("*")]
        hint = nearest(path.name, others) if others else "Paths are relative to the sheet."
        raise InputError(f"There is no file {path}. {hint}")
    source = _only_signal(path)
    if source.suffix not in BINARY:
        return _table(source, reading)
    content = source.whole()
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    kind = source.suffix[1:].upper()
    try:
        if kind == "WAV":
            return _wav(file)
        if kind == "NPY":
            return _matrix(np.load(file, allow_pickle=False))
        return _mat(loadmat(file, simplify_cells=True), variable)
    except NotImplementedError:
        raise InputError(f"{source} is a MAT 7.3 file. Save it with `save -v7`.") from None
    except (*DAMAGE, MatReadError, wavfile.WavFileWarning) as error:
        raise InputError(f"{source} cannot be read as {kind}: {error}") from error


def _only_signal(path: Path) -> Source:
    names = []
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
    sources = [replace(Source.of(path), member=n) for n in names if n.lower().endswith(BINARY)]
    sources = sources or sources_of([path])
    if len(sources) > 1:
        raise InputError(f"{path} holds {len(sources)} signals. Unpack it, and list each one.")
    return sources[0]


def _wav(file: Any) -> Columns:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)  # recorders add their own chunks
        rate, data = wavfile.read(file)
    # Whatever the bit depth, scipy fills the integer type, so this makes full scale 1.
    scale = 1.0 if data.dtype.kind == "f" else 2.0 ** (1 - 8 * data.dtype.itemsize)
    data = data[:, None] if data.ndim == 1 else data
    return Columns(list(data.T), [""] * data.shape[1], float(rate), scale)


def _matrix(data: np.ndarray) -> Columns:
    if data.dtype.names:
        return Columns([data[name] for name in data.dtype.names], list(data.dtype.names))
    data = np.squeeze(data)
    if data.ndim > 2 or data.dtype.kind not in "biuf":
        raise ValueError(f"it holds {data.dtype} in the shape {data.shape}, not (samples, axes).")
    data = np.atleast_2d(data)
    channels = data if len(data) < data.shape[1] else data.T
    return Columns(list(channels), [""] * len(channels))


def _mat(content: dict[str, Any], variable: str | None) -> Columns:
    arrays = _arrays(content)
    if variable and variable not in arrays:
        raise ValueError(f"it has no variable '{variable}'. {nearest(variable, arrays)}")
    if not arrays:
        raise ValueError("it holds no array of numbers.")
    longest = max(max(array.shape) for array in arrays.values())
    chosen = [variable] if variable else [n for n, a in arrays.items() if max(a.shape) == longest]
    parts = {name: _matrix(arrays[name]).values for name in chosen}
    names = [name if len(part) == 1 else "" for name, part in parts.items() for _ in part]
    return Columns([column for part in parts.values() for column in part], names)


def _arrays(content: dict[str, Any], prefix: str = "") -> dict[str, np.ndarray]:
    """The numeric arrays, also those inside structs."""
    found: dict[str, np.ndarray] = {}
    for name, value in content.items():
        if isinstance(value, dict):
            found |= _arrays(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1:
            found[prefix + name] = value
    return found


def _table(source: Source, reading: Reading) -> Columns:
    named = reading.header_row != 0
    try:
        table, sample = open_table(source, reading)
    except InputError:
        if reading.header_row is not None:
            raise
        table, sample = open_table(source, reading.model_copy(update={"header_row": 0}))
        named = False
    bare = {name: [cell.strip("()-") for cell in cells] for name, cells in sample.items()}
    numeric = [name for name in table.names if kind_of(bare[name]) == "number"]  # (5) and 5- too
    numeric = [name for name in numeric if name not in table.unnamed]
    if not numeric:
        raise InputError(f"{source} holds no columns of numbers.")
    decimal = decimal_mark(table, sample, numeric, reading)
    blocks, lines, torn = [], [], []
    for chunk in table.chunks(numeric):
        columns = (chunk.cells[name] for name in numeric)
        block = np.array(
            [numbers(cells, chunk.lines, table, decimal, reading.thousands) for cells in columns]
        )
        filled = ~np.isnan(block).all(axis=0)
        if not filled.all():  # an empty row is layout, but one that says NaN is a lost sample
            written = pl.all().cast(pl.String).str.strip_chars().fill_null("") != ""
            filled = chunk.cells.select(pl.any_horizontal(written)).to_series().to_numpy()
        blocks.append(block[:, filled])
        lines.append(chunk.lines[filled])
        torn += list(chunk.dropped.get(TORN, []))
    data, line = np.hstack(blocks), np.concatenate(lines)
    # A lost row would shift every later sample against the shaft. A torn end or a title does not.
    if inner := [at for at in torn if len(line) and line[0] < at < line[-1]]:
        raise InputError(f"{table.place(inner[0])} does not have {len(table.names)} cells.")
    if not named and len(line) and np.array_equal(data[:, 0], np.arange(len(data))):
        data = data[:, 1:]  # pandas numbers the columns that have no names
    found = dict(zip(numeric, data, strict=True))
    names = [name for name in table.names if name not in table.unnamed]
    return Columns([found.get(name) for name in names], [name * named for name in names])
