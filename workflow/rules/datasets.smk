rule simulate_logs:
    input:
        records=RECORDS,
    output:
        raw=directory("results/work/simulated/{dataset}"),
    log:
        "results/logs/datasets/{dataset}/simulate_logs.log",
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=0.5, raw=True, most=8000),
        runtime=needs.scaled(10, per_mb=0.01, raw=True),
    params:
        settings=plan.simulation,
        code=plan.code("datasets/simulate_logs"),
    script:
        "../../scripts/datasets/simulate_logs.py"


rule download_dataset:
    output:
        raw=directory("results/work/public/{public}"),
    log:
        "results/logs/public/{public}/download_dataset.log",
    localrule: True
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=500,
        runtime=120,
    params:
        mirror=plan.mirror,
        code=plan.code("datasets/download_dataset"),
    script:
        "../../scripts/datasets/download_dataset.py"


rule ingest_logs:
    input:
        raw=plan.raw_folder,
        records=RECORDS,
    output:
        ingested=directory("results/work/datasets/{dataset}/{shard}/ingested"),
    log:
        "results/logs/datasets/{dataset}/{shard}/ingest_logs.log",
    conda:
        "../../envs/logs.yaml"
    threads: needs.threads(4, raw=True)
    resources:
        mem_mb=needs.scaled(1000, per_mb=4, raw=True, most=16000),
        runtime=needs.scaled(10, per_mb=0.02, raw=True),
    params:
        settings=plan.ingestion,
        siblings=plan.siblings,
        code=plan.code("datasets/ingest_logs"),
    script:
        "../../scripts/datasets/ingest_logs.py"


rule inject_faults:
    input:
        ingested=rules.ingest_logs.output.ingested,
    output:
        injected=directory("results/work/datasets/{dataset}/{shard}/injected"),
    log:
        "results/logs/datasets/{dataset}/{shard}/inject_faults.log",
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(800, per_mb=10),
        runtime=needs.scaled(10, per_mb=0.01),
    params:
        settings=plan.injection,
        code=plan.code("datasets/inject_faults"),
    script:
        "../../scripts/datasets/inject_faults.py"


rule gather_dataset:
    input:
        readings=plan.readings,
    output:
        readings="results/datasets/{dataset}/readings.parquet",
        quality="results/datasets/{dataset}/quality.json",
        events="results/datasets/{dataset}/events.csv",
        truth="results/work/datasets/{dataset}/events.parquet",
    log:
        "results/logs/datasets/{dataset}/gather_dataset.log",
    wildcard_constraints:
        dataset=one_of(plan.logs),
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(800, per_mb=8),
        runtime=needs.scaled(10, per_mb=0.01),
    params:
        settings=plan.truth,
        code=plan.code("datasets/gather_dataset"),
    script:
        "../../scripts/datasets/gather_dataset.py"


TARGETS += expand(rules.gather_dataset.output, dataset=plan.logs)
