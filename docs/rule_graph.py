"""Write docs/rules.md, from Snakemake's graph of the demo and the public datasets together."""

import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "rules.md"
TEXT = """# The rule graph

`make reference` generates this page from `snakemake --rulegraph`. An arrow that a longer path
implies is left out. `snakemake --dag` gives the jobs of your own config.

```mermaid
flowchart TB
{arrows}
```
"""


def page() -> str:
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--rulegraph"]
    command += ["--configfile", ROOT / "config/config.yaml", ROOT / "config/public.yaml"]
    with tempfile.TemporaryDirectory() as empty:
        dot = subprocess.check_output(command, cwd=empty, text=True)
    names = dict(re.findall(r'(\d+)\[label = "(\w+)', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}

    @cache
    def after(rule: str) -> set[str]:
        return {later for a, b in edges if a == rule for later in (b, *after(b))}

    direct = [(a, b) for a, b in edges if not any(b in after(between) for between in after(a))]
    return TEXT.format(arrows="\n".join(f"  {a} --> {b}" for a, b in sorted(direct)))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
