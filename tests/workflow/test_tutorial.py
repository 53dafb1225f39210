"""The tutorial's commands, run as they are printed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial(project):
    home, plant = project.folder, project.folder / "plant"
    project.write_pump("plant/logs/march.csv", rows=21 * 144, fault=slice(2400, 2440))
    for seed, (day, fault) in enumerate({22: None, 23: slice(56, 89), 24: slice(9, 30)}.items(), 1):
        project.write_pump(f"plant/new/2024-03-{day}.csv", 144, seed, fault, f"2024-03-{day}")
    for seed, (asset, fault) in enumerate({"P1": None, "P2": slice(56, 89)}.items(), 4):
        project.write_pump(f"plant/fleet/{asset}/march.csv", 1000, seed)
        project.write_pump(f"plant/incoming/{asset}/a.csv", 144, seed + 2, fault, "2024-03-22")

    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S):
        command = {
            "sh": ["sh", "-ec", code],
            "cron": ["sh", "-ec", code.split(maxsplit=5)[-1]],
            "python": [sys.executable, "-c", code],
        }.get(language)
        if command:
            environment = os.environ | {"PATH": path, "HOME": str(home)}
            done = subprocess.run(
                command, cwd=plant, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            printed.append(done.stdout)

    _, tables, _, daily, _, mailed, from_python, fleet = printed
    assert re.search(r"^1,2024-03-17 16:.*,bearing$", tables, re.M)
    metrics = json.loads((plant / "results/analyses/health/metrics.json").read_bytes())
    assert (metrics["faults_found"], metrics["false_alarms"]) == (1, 0)
    assert re.fullmatch(
        r"Scored 144 new rows: no alarm\.\nAlarm 1, 2024-03-23 09:.*: bearing reads .*\n"
        r"Scored 144 new rows: 1 alarm\.\nexit status 3\n",
        daily,
    )
    assert re.fullmatch(r"Alarm 2, 2024-03-24 .*\nScored 144 new rows: 1 alarm\.\n", mailed)
    assert "bearing" in from_python
    assert fleet.endswith("Scored 288 new rows: 1 alarm.\nexit status 3\n")
    alarms = pd.read_csv(plant / "fleet-daily/alarms.csv")
    assert alarms[["asset", "sensors"]].to_numpy().tolist() == [["P2", "bearing"]]
