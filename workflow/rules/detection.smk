# The kinds `anomaly` and `warning` share these rules. They differ in schedule and in study.
from faultlens.config.detection import Alarming, Explaining, Training

DETECTION = plan.named("anomaly", "warning")


rule fit_detector:
    input:
        readings=plan.readings,
    output:
        fitted=directory("results/work/analyses/{analysis}/{variant}/{shard}/fitted"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/fit_detector.log",
    wildcard_constraints:
        analysis=one_of(DETECTION),
    conda:
        "../../envs/models.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=15),
        runtime=needs.scaled(30, per_mb=1),
    params:
        settings=plan.settings(Training, fitting=True),
        known=plan.known_faults,
        code=plan.code("detection/fit_detector"),
    script:
        "../../scripts/detection/fit_detector.py"


rule score_readings:
    input:
        readings=plan.readings,
        fitted=plan.shared("fitted", Training),
    output:
        scored=directory("results/work/analyses/{analysis}/{variant}/{shard}/scored"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/score_readings.log",
    wildcard_constraints:
        analysis=one_of(DETECTION),
    conda:
        "../../envs/models.yaml"
    resources:
        mem_mb=needs.scaled(800, per_mb=15),
        runtime=needs.scaled(15, per_mb=0.3),
    params:
        settings=plan.settings(Alarming),
        code=plan.code("detection/score_readings"),
    script:
        "../../scripts/detection/score_readings.py"


rule explain_scores:
    input:
        readings=plan.readings,
        scored=rules.score_readings.output.scored,
    output:
        explained=directory("results/work/analyses/{analysis}/{variant}/{shard}/explained"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/explain_scores.log",
    wildcard_constraints:
        analysis=one_of(DETECTION),
    conda:
        "../../envs/models.yaml"
    threads: needs.threads(8)
    resources:
        mem_mb=needs.scaled(1000, per_mb=20),
        runtime=needs.scaled(20, per_mb=1),
    params:
        settings=plan.settings(Explaining),
        code=plan.code("detection/explain_scores"),
    script:
        "../../scripts/detection/explain_scores.py"


rule gather_results:
    input:
        scored=plan.stage("scored"),
        explained=plan.stage("explained"),
    output:
        scores="results/analyses/{analysis}/scores.parquet",
        contributions="results/analyses/{analysis}/contributions.parquet",
        model=directory("results/analyses/{analysis}/model"),
    log:
        "results/logs/analyses/{analysis}/gather_results.log",
    wildcard_constraints:
        analysis=one_of(DETECTION),
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(800, per_mb=8),
        runtime=needs.scaled(10, per_mb=0.01),
    params:
        code=plan.code("detection/gather_results"),
    script:
        "../../scripts/detection/gather_results.py"


rule evaluate_results:
    input:
        readings=plan.readings,
        events=plan.events,
        scored=plan.stage("scored", lambda variant: True),
        # Of the paper's other detectors only the MT method is explained, not the whole γ grid.
        explained=plan.stage(
            "explained", lambda v: v.swept is not None or v.settings.detector == "mahalanobis"
        ),
        published=plan.published,
    output:
        alarms=reported("results/analyses/{analysis}/alarms.csv"),
        alarm_sensors="results/analyses/{analysis}/alarm_sensors.csv",
        metrics="results/analyses/{analysis}/metrics.json",
        tables=reported_folder("results/analyses/{analysis}/tables", "csv"),
        study=directory("results/work/analyses/{analysis}/study"),
    log:
        "results/logs/analyses/{analysis}/evaluate_results.log",
    wildcard_constraints:
        analysis=one_of(DETECTION),
    conda:
        "../../envs/models.yaml"
    resources:
        mem_mb=needs.scaled(1200, per_mb=12),
        runtime=needs.scaled(20, per_mb=0.2),
    params:
        settings=plan.evaluation,
        code=plan.code("detection/evaluate_results"),
    script:
        "../../scripts/detection/evaluate_results.py"


rule plot_detection:
    input:
        study=rules.evaluate_results.output.study,
    output:
        figures=reported_folder("results/analyses/{analysis}/figures", "png"),
    log:
        "results/logs/analyses/{analysis}/plot_detection.log",
    wildcard_constraints:
        analysis=one_of(DETECTION),
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(1200, per_mb=10),
        runtime=needs.scaled(10, per_mb=0.1),
    params:
        code=plan.code("detection/plot_detection"),
    script:
        "../../scripts/detection/plot_detection.py"


TARGETS += expand(rules.gather_results.output + rules.evaluate_results.output, analysis=DETECTION)
