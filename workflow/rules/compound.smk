# Datasets of vibration recordings, and the kind `compound`.
from faultlens.config.compound import Learning
from faultlens.jobs.compound_plan import CompoundPlan

COMPOUND = plan.named("compound")
compound = CompoundPlan(plan)
listing = lambda wildcards: checkpoints.read_sheet.get(dataset=wildcards.dataset).output.listing


rule simulate_pump:
    input:
        records=RECORDS,
    output:
        raw=directory("results/work/simulated/{dataset}"),
    log:
        "results/logs/datasets/{dataset}/simulate_pump.log",
    wildcard_constraints:
        dataset=one_of(compound.simulated),
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=0.2, raw=True),
        runtime=needs.scaled(10, per_mb=0.01, raw=True),
    params:
        settings=plan.simulation,
        code=plan.code("compound/simulate_pump"),
    script:
        "../../scripts/compound/simulate_pump.py"


checkpoint read_sheet:
    """Only the sheet tells which files to watch for changes, and it may be a workbook."""
    input:
        raw=plan.raw_folder,
        records=RECORDS,
    output:
        listing="results/work/datasets/{dataset}/sheet.json",
    log:
        "results/logs/datasets/{dataset}/read_sheet.log",
    wildcard_constraints:
        dataset=one_of(plan.sheets),
    localrule: True
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=600,
        runtime=5,
    params:
        settings=compound.sheet,
        code=plan.code("compound/read_sheet"),
    script:
        "../../scripts/compound/read_sheet.py"


rule check_recordings:
    input:
        listing=listing,
    output:
        catalogue="results/work/datasets/{dataset}/catalogue.json",
        quality="results/datasets/{dataset}/quality.json",
    log:
        "results/logs/datasets/{dataset}/check_recordings.log",
    wildcard_constraints:
        dataset=one_of(plan.sheets),
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=2, raw=True, most=8000),
        runtime=needs.scaled(10, per_mb=0.02, raw=True),
    params:
        settings=compound.reading,
        files=lambda wildcards: compound.recordings_hash(wildcards, listing(wildcards)),
        code=plan.code("compound/check_recordings"),
    script:
        "../../scripts/compound/check_recordings.py"


rule plot_recordings:
    input:
        quality=rules.check_recordings.output.quality,
    output:
        figures=reported_folder("results/datasets/{dataset}/figures", "png"),
    log:
        "results/logs/datasets/{dataset}/plot_recordings.log",
    wildcard_constraints:
        dataset=one_of(plan.sheets),
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(800, per_mb=20),
        runtime=needs.scaled(10, per_mb=0.1),
    params:
        code=plan.code("compound/plot_recordings"),
    script:
        "../../scripts/compound/plot_recordings.py"


rule cut_recordings:
    input:
        catalogue=rules.check_recordings.output.catalogue,
    output:
        segments=directory("results/work/datasets/{dataset}/segments/{cut}"),
    log:
        "results/logs/datasets/{dataset}/{cut}/cut_recordings.log",
    wildcard_constraints:
        dataset=one_of(plan.sheets),
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=2, raw=True, most=8000),
        runtime=needs.scaled(10, per_mb=0.05, raw=True),
    params:
        settings=compound.cutting,
        code=plan.code("compound/cut_recordings"),
    script:
        "../../scripts/compound/cut_recordings.py"


rule fit_compound:
    input:
        segments=compound.segments,
    output:
        model=directory("results/analyses/{analysis}/model"),
    log:
        "results/logs/analyses/{analysis}/fit_compound.log",
    wildcard_constraints:
        analysis=one_of(COMPOUND),
    conda:
        "../../envs/compound.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=8),
        runtime=needs.scaled(30, per_mb=0.2),
        gpu=needs.gpus("inputs"),
    params:
        settings=plan.sections(Learning),
        code=plan.code("compound/fit_compound"),
    script:
        "../../scripts/compound/fit_compound.py"


rule validate_compound:
    input:
        segments=compound.segments,
    output:
        validated=directory("results/work/analyses/{analysis}/{variant}/{shard}/validated"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/validate_compound.log",
    wildcard_constraints:
        analysis=one_of(COMPOUND),
    conda:
        "../../envs/compound.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=8),
        runtime=needs.scaled(60, per_mb=1),
        gpu=needs.gpus("inputs"),
    params:
        settings=compound.validation,
        code=plan.code("compound/validate_compound"),
    script:
        "../../scripts/compound/validate_compound.py"


rule evaluate_compound:
    input:
        catalogue=compound.catalogue,
        segments=compound.all_segments,
        validated=compound.validated,
        model=rules.fit_compound.output.model,
        published=plan.published,
    output:
        predictions="results/analyses/{analysis}/predictions.parquet",
        metrics="results/analyses/{analysis}/metrics.json",
        tables=reported_folder("results/analyses/{analysis}/tables", "csv"),
        study=directory("results/work/analyses/{analysis}/study"),
    log:
        "results/logs/analyses/{analysis}/evaluate_compound.log",
    wildcard_constraints:
        analysis=one_of(COMPOUND),
    conda:
        "../../envs/compound.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=4),
        runtime=needs.scaled(20, per_mb=0.1),
    params:
        settings=plan.evaluation,
        code=plan.code("compound/evaluate_compound"),
    script:
        "../../scripts/compound/evaluate_compound.py"


rule plot_compound:
    input:
        study=rules.evaluate_compound.output.study,
    output:
        figures=reported_folder("results/analyses/{analysis}/figures", "png"),
    log:
        "results/logs/analyses/{analysis}/plot_compound.log",
    wildcard_constraints:
        analysis=one_of(COMPOUND),
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=10),
        runtime=needs.scaled(10, per_mb=0.1),
    params:
        code=plan.code("compound/plot_compound"),
    script:
        "../../scripts/compound/plot_compound.py"


# The rules for logs write the same files, for any dataset.
ruleorder: simulate_pump > simulate_logs
ruleorder: plot_recordings > plot_quality


TARGETS += expand(rules.fit_compound.output + rules.evaluate_compound.output, analysis=COMPOUND)
