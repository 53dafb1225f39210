"""Fetch a public dataset, and accept it only if every file has its recorded checksum."""

import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pooch

from faultlens.config.public import SOURCES, public_files
from faultlens.errors import InputError
from faultlens.logs.asd import convert


def download(name: str, folder: Path, mirror: Path | None = None) -> None:
    """Put the dataset's files under `folder`, from GitHub or else only from `mirror`."""
    source = SOURCES[name]
    pooch.get_logger().setLevel("WARNING")
    for file in (file for file in public_files(name) if file.sha256):
        local = mirror / source.mirror_folder / file.path if mirror else None
        origin, target = str(local or source.url + quote(file.path)), folder / file.path
        try:
            pooch.retrieve(
                origin,
                known_hash=f"sha256:{file.sha256}",
                fname=target.name,
                path=target.parent,
                downloader=_copy if mirror else None,
            )
        except ValueError:
            raise InputError(f"{origin} is not the published file: its SHA-256 differs.") from None
        except OSError as error:
            raise InputError(
                f"Cannot fetch {origin}: {error}\nTo work offline, set 'mirror' to a folder that "
                f"holds {source.mirror_folder}/{file.path}, as in --config mirror=FOLDER."
            ) from None
    if name == "asd":
        convert(folder)


def _copy(source: str, target: str, _: Any) -> None:
    shutil.copyfile(source, target)
