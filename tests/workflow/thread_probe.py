"""As `sitecustomize`, this records the size of each thread pool that a job has used."""

import atexit
import json
import os
import sys
from pathlib import Path

POOLS = {
    "torch": "get_num_threads",
    "numba": "get_num_threads",
    "polars": "thread_pool_size",
    "pyarrow": "cpu_count",
}


@atexit.register
def record():
    from threadpoolctl import threadpool_info

    if job := JOB.get("snakemake"):
        pools = {pool["internal_api"]: pool["num_threads"] for pool in threadpool_info()}
        pools |= {n: getattr(sys.modules[n], f)() for n, f in POOLS.items() if n in sys.modules}
        found = {"rule": job.rule, "threads": job.threads, "pools": pools}
        Path(__file__).with_name(f"{os.getpid()}.json").write_text(json.dumps(found))


JOB = vars(sys.modules["__main__"])
