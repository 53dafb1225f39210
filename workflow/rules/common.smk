import os
import re
import shlex
import sys
from pathlib import Path

ROOT = Path(workflow.basedir).resolve()
# Snakemake hands its own path on to the jobs, so a conda environment finds the library too.
sys.path.insert(0, str(ROOT / "src"))

from faultlens.errors import InputError
from faultlens.jobs.plan import Plan
from faultlens.jobs.resources import Needs

# Not the `configfile` directive, which would merge the demo's datasets into a user's.
try:
    plan = Plan(
        workflow.overwrite_configfiles or [ROOT / "config/config.yaml"],
        workflow.config_settings.config,
        ROOT,
    )
except InputError as error:
    raise WorkflowError(str(error)) from None
needs = Needs(plan)

# Snakemake puts a job's threads into OMP_NUM_THREADS. They go to numba and polars instead of BLAS
# and OpenMP, whose sums come out differently on another thread count.
exports = [f"{name}=$OMP_NUM_THREADS" for name in ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS")]
exports += [f"{name}_NUM_THREADS=1" for name in ("OMP", "OPENBLAS", "GOTO", "MKL", "NUMEXPR")]
exports += ["VECLIB_MAXIMUM_THREADS=1", "ARROW_IO_THREADS=1", "FAULTLENS_JOB=1"]
if (ROOT / "src").is_dir():  # or another installed copy of the library would shadow the checkout's
    exports += [f"PYTHONPATH={shlex.quote(str(ROOT / 'src'))}" + "${PYTHONPATH:+:$PYTHONPATH}"]
prefix = f"set -euo pipefail; export {' '.join(exports)}; "
shell.prefix("{prefix}")

# Snakemake does not quote its own interpreter, so one in a path with spaces goes by its bare name.
if shlex.quote(sys.executable) != sys.executable:
    folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([folder, *os.get_exec_path()]))

# Snakemake keeps each job's settings in .snakemake/, and without them takes any result for
# current. This file is as old as that folder, so the first rules, which read it, then run again.
RECORDS = Path(".snakemake/faultlens.since")
if not RECORDS.exists():
    RECORDS.parent.mkdir(exist_ok=True)
    RECORDS.touch()

# The public files. Each file of rules adds its own.
TARGETS = []


def one_of(names):
    """A wildcard constraint, for rules whose outputs other kinds of analysis write too."""
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset=r"[\w-]+",
    analysis=r"[\w-]+",
    public=r"\w+",
    variant=r"\w+",
    shard=r"[\w.-]+",
