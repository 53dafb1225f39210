from faultlens.config.diagnosis import Classifying, Validating
from faultlens.jobs.diagnosis_plan import DiagnosisPlan

DIAGNOSES = plan.named("diagnosis")
diagnosis = DiagnosisPlan(plan)


rule read_table:
    input:
        raw=plan.raw_folder,
        records=RECORDS,
    output:
        table=directory("results/work/datasets/{dataset}/table"),
        readings="results/datasets/{dataset}/readings.parquet",
        quality="results/datasets/{dataset}/quality.json",
    log:
        "results/logs/datasets/{dataset}/read_table.log",
    wildcard_constraints:
        dataset=one_of(diagnosis.tables),
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=10, raw=True),
        runtime=needs.scaled(10, per_mb=0.02, raw=True),
    params:
        settings=diagnosis.table,
        code=plan.code("diagnosis/read_table"),
    script:
        "../../scripts/diagnosis/read_table.py"


rule label_samples:
    input:
        unpack(diagnosis.sources),
    output:
        samples=directory("results/work/analyses/{analysis}/samples/{labelling,[0-9a-f]+}"),
    log:
        "results/logs/analyses/{analysis}/samples/{labelling}/label_samples.log",
    wildcard_constraints:
        analysis=one_of(DIAGNOSES),
    conda:
        "../../envs/classifiers.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=10),
        runtime=needs.scaled(15, per_mb=0.1),
    params:
        settings=diagnosis.labelling,
        code=plan.code("diagnosis/label_samples"),
    script:
        "../../scripts/diagnosis/label_samples.py"


rule validate_classifier:
    input:
        samples=diagnosis.samples,
    output:
        validated=directory("results/work/analyses/{analysis}/{variant}/validated"),
    log:
        "results/logs/analyses/{analysis}/{variant}/validate_classifier.log",
    wildcard_constraints:
        analysis=one_of(DIAGNOSES),
    conda:
        "../../envs/classifiers.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=15),
        runtime=needs.scaled(60, per_mb=2),
        gpu=needs.gpus("model"),
    params:
        settings=plan.sections(Classifying, Validating),
        code=plan.code("diagnosis/validate_classifier"),
    script:
        "../../scripts/diagnosis/validate_classifier.py"


rule fit_classifier:
    input:
        samples=diagnosis.samples,
    output:
        model=directory("results/analyses/{analysis}/model"),
        fitted=directory("results/work/analyses/{analysis}/classifier"),
    log:
        "results/logs/analyses/{analysis}/fit_classifier.log",
    wildcard_constraints:
        analysis=one_of(DIAGNOSES),
    conda:
        "../../envs/classifiers.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=15),
        runtime=needs.scaled(60, per_mb=1),
        gpu=needs.gpus("model"),
    params:
        settings=plan.sections(Classifying),
        code=plan.code("diagnosis/fit_classifier"),
    script:
        "../../scripts/diagnosis/fit_classifier.py"


rule explain_diagnoses:
    input:
        samples=diagnosis.samples,
        validated=diagnosis.explained,
    output:
        explained=directory("results/work/analyses/{analysis}/explanations"),
    log:
        "results/logs/analyses/{analysis}/explain_diagnoses.log",
    wildcard_constraints:
        analysis=one_of(DIAGNOSES),
    conda:
        "../../envs/classifiers.yaml"
    resources:
        mem_mb=needs.scaled(2000, per_mb=15),
        runtime=needs.scaled(60, per_mb=0.5),
    params:
        settings=diagnosis.explaining,
        code=plan.code("diagnosis/explain_diagnoses"),
    script:
        "../../scripts/diagnosis/explain_diagnoses.py"


rule evaluate_diagnosis:
    input:
        samples=diagnosis.all_samples,
        validated=diagnosis.validated,
        model=rules.fit_classifier.output.model,
        fitted=rules.fit_classifier.output.fitted,
        explained=rules.explain_diagnoses.output.explained,
        published=plan.published,
    output:
        predictions="results/analyses/{analysis}/predictions.parquet",
        importance="results/analyses/{analysis}/importance.csv",
        metrics="results/analyses/{analysis}/metrics.json",
        tables=reported_folder("results/analyses/{analysis}/tables", "csv"),
        study=directory("results/work/analyses/{analysis}/study"),
    log:
        "results/logs/analyses/{analysis}/evaluate_diagnosis.log",
    wildcard_constraints:
        analysis=one_of(DIAGNOSES),
    conda:
        "../../envs/classifiers.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=8),
        runtime=needs.scaled(20, per_mb=0.1),
    params:
        settings=plan.evaluation,
        code=plan.code("diagnosis/evaluate_diagnosis"),
    script:
        "../../scripts/diagnosis/evaluate_diagnosis.py"


rule plot_diagnosis:
    input:
        study=rules.evaluate_diagnosis.output.study,
    output:
        figures=reported_folder("results/analyses/{analysis}/figures", "png"),
    log:
        "results/logs/analyses/{analysis}/plot_diagnosis.log",
    wildcard_constraints:
        analysis=one_of(DIAGNOSES),
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=10),
        runtime=needs.scaled(10, per_mb=0.1),
    params:
        code=plan.code("diagnosis/plot_diagnosis"),
    script:
        "../../scripts/diagnosis/plot_diagnosis.py"


TARGETS += expand(rules.read_table.output, dataset=diagnosis.tables)
TARGETS += expand(rules.evaluate_diagnosis.output, analysis=DIAGNOSES)
