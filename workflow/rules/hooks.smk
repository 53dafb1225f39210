# What happens once per run, before its first job and after its last.
import atexit
from contextlib import ExitStack, suppress

from faultlens.jobs import cache, failures, ledger, lock
from faultlens.jobs.provenance import Record

held = ExitStack()


def codes():
    return {job.rule.name: job.params.code for job in workflow.dag.jobs if job.params.get("code")}


def is_whole():
    """Whether the run's graph holds all that the config asks for."""
    asked = workflow.dag_settings
    narrowed = asked.until or asked.omit_from or asked.allowed_rules or asked.batch
    return not narrowed and any(job.rule.name == "all" for job in workflow.dag.jobs)


def environments():
    if not workflow.deployment_settings.deployment_method:
        return {}
    found = (job.conda_env for job in workflow.dag.jobs if job.conda_env)
    return {env.file.get_filename(): env.address for env in found}


def end(status, errors):
    with held:
        evicted = cache.prune(codes(), plan.config.cache_gb * 1e9)
        with suppress(OSError):  # a full disk, which `errors` tells of
            held.record.close(status, workflow.dag.finished_jobs, errors)
    if evicted:
        logger.info(f"Removed {evicted/1e6:.0f} MB from the cache. Raise cache_gb to keep more.")


onstart:
    outputs = [path for job in workflow.dag.jobs for path in [*job.output, *job.log]]
    try:
        held.enter_context(lock.claim())
        stale = ledger.update(plan.identity, outputs, plan.own_files(), is_whole())
        held.record = Record(plan, codes(), environments())
    except (InputError, OSError) as error:
        held.close()
        raise WorkflowError(str(error)) from None
    if stale:
        logger.info(
            f"Removed {len(stale)} results and logs that the config no longer asks for."
        )


onsuccess:
    end("finished", [])
    if is_whole():
        logger.info(f"Report: {failures.REPORT.absolute()}")


onerror:
    errors = failures.reasons(path for job in workflow.scheduler.failed for path in job.log)
    # Snakemake's own account of a failure is long, so the cause comes after it.
    if errors:
        atexit.register(print, "", *errors, sep="\n", file=sys.stderr)
    end("failed" if workflow.scheduler.failed else "interrupted", errors)
