"""A record of each run: its config, code, packages, inputs and jobs."""

import json
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from faultlens import __version__
from faultlens.atomic import replacing
from faultlens.hashing import content_hash
from faultlens.jobs.fingerprint import files_hash
from faultlens.jobs.plan import Plan

LATEST = Path("results/provenance.json")
RUNS = Path("results/runs")


class Record:
    """Written as a run begins and again as it ends, so one that stays `running` was killed."""

    def __init__(
        self, plan: Plan, codes: Mapping[str, str], environments: Mapping[str, str]
    ) -> None:
        """`codes` has each rule's hash, and `environments` each conda environment's folder."""
        self.plan, began = plan, datetime.now(UTC)
        self.path = RUNS / f"{began:%Y%m%dT%H%M%S.%fZ}.json"
        self.known: dict[str, Any] = {}
        with suppress(OSError, ValueError, KeyError):
            self.known = json.loads(LATEST.read_bytes())["inputs"]
        conda = {
            name: _packages([str(site) for site in Path(folder).glob("lib/*/site-packages")])
            for name, folder in sorted(environments.items())
        }
        self.entries: dict[str, Any] = {
            "status": "running",
            "began": began.isoformat(timespec="seconds"),
            "ended": None,
            "command": shlex.join(sys.argv),
            "platform": f"Python {platform.python_version()} on {platform.platform()}",
            "config": plan.config.model_dump(mode="json"),
            "code": {"version": __version__, **_commit(plan.workflow), "rules": dict(codes)},
            "packages": {"host": _packages(sys.path)} | conda,
            "inputs": self._inputs(plan.own_files()),
        }
        self._write()

    def close(self, status: str, jobs: Iterable[Any], errors: list[str]) -> None:
        """Add how the run ended, the jobs that it finished, and the raw files that they made."""
        raw = (file for name in self.plan.config.datasets for file in self.plan.raw_files(name))
        inputs = self.entries["inputs"]
        self.entries |= {
            "status": status,
            "ended": datetime.now(UTC).isoformat(timespec="seconds"),
            "inputs": inputs | self._inputs(file for file in raw if str(file) not in inputs),
            "jobs": sorted(" ".join([job.rule.name, *job.wildcards]) for job in jobs),
            "errors": errors,
        }
        self._write()

    def _inputs(self, files: Iterable[Path]) -> dict[str, Any]:
        """Only a file whose size or times differ from the last record's is read again."""
        found = {}
        for file in files:
            entry: dict[str, Any] = {"bytes": None, "stamp": None, "sha256": None}
            with suppress(OSError):  # the job that needs the file reports it
                entry |= {"bytes": file.stat().st_size, "stamp": files_hash([file])}
                before = self.known.get(str(file), {})
                same = before.get("stamp") == entry["stamp"]
                entry["sha256"] = before["sha256"] if same else content_hash(file)
            found[str(file)] = entry
        return found

    def _write(self) -> None:
        text = json.dumps(self.entries, indent=1)
        for path in (self.path, LATEST):
            with replacing(path) as part:
                part.write_text(text + "\n")


def _packages(folders: list[str]) -> dict[str, str]:
    """Of two copies of a package, the one that would be imported."""
    headers = [package.metadata for package in metadata.distributions(path=folders)]
    found = {h["Name"].lower(): h["Version"] for h in reversed(headers) if "Name" in h}
    return dict(sorted(found.items()))


def _commit(workflow: Path) -> dict[str, Any]:
    """That of a checkout, or the one that pip installed from."""
    with suppress(OSError, subprocess.CalledProcessError, metadata.PackageNotFoundError, KeyError):
        if (workflow / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            found = subprocess.run(command, cwd=workflow, capture_output=True, check=True).stdout
            commit, _, dirty = os.fsdecode(found).strip().partition("-")
            return {"commit": commit, "modified": bool(dirty)}
        origin = json.loads(metadata.distribution("faultlens").read_text("direct_url.json") or "{}")
        return {"commit": origin["vcs_info"]["commit_id"]}
    return {"commit": None}
