from faultlens.config import forecast

FORECASTS = plan.named("forecast")


rule fit_forecaster:
    input:
        readings=plan.readings,
    output:
        fitted=directory("results/work/analyses/{analysis}/{variant}/{shard}/fitted"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/fit_forecaster.log",
    wildcard_constraints:
        analysis=one_of(FORECASTS),
    conda:
        "../../envs/forecast.yaml"
    resources:
        mem_mb=needs.scaled(2000, per_mb=25),
        runtime=needs.scaled(120, per_mb=1),
        gpu=needs.gpus("network"),
    params:
        settings=plan.settings(forecast.Fitting, fitting=True),
        code=plan.code("forecast/fit_forecaster"),
    script:
        "../../scripts/forecast/fit_forecaster.py"


rule fit_baselines:
    input:
        readings=plan.readings,
        fitted=plan.shared("fitted", forecast.Fitting),
    output:
        compared=directory("results/work/analyses/{analysis}/{variant}/{shard}/compared"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/fit_baselines.log",
    wildcard_constraints:
        analysis=one_of(FORECASTS),
    conda:
        "../../envs/forecast.yaml"
    resources:
        mem_mb=needs.scaled(2000, per_mb=25),
        runtime=needs.scaled(120, per_mb=1),
        gpu=needs.gpus("baselines"),
    params:
        settings=plan.settings(forecast.Fitting, fitting=True),
        comparing=plan.settings(forecast.Comparing),
        code=plan.code("forecast/fit_baselines"),
    script:
        "../../scripts/forecast/fit_baselines.py"


rule issue_forecasts:
    input:
        readings=plan.readings,
        fitted=plan.shared("fitted", forecast.Fitting),
    output:
        issued=directory("results/work/analyses/{analysis}/{variant}/{shard}/issued"),
    log:
        "results/logs/analyses/{analysis}/{variant}/{shard}/issue_forecasts.log",
    wildcard_constraints:
        analysis=one_of(FORECASTS),
    conda:
        "../../envs/forecast.yaml"
    resources:
        mem_mb=needs.scaled(1500, per_mb=15),
        runtime=needs.scaled(30, per_mb=0.5),
    params:
        settings=plan.settings(forecast.Alarming),
        masking=plan.settings(forecast.Masking),
        code=plan.code("forecast/issue_forecasts"),
    script:
        "../../scripts/forecast/issue_forecasts.py"


rule evaluate_forecasts:
    input:
        readings=plan.readings,
        events=plan.events,
        fitted=plan.stage("fitted", lambda variant: True, forecast.Fitting),
        compared=plan.stage("compared", lambda variant: True, forecast.Comparing),
        issued=plan.stage("issued", lambda variant: True),
        published=plan.published,
    output:
        predictions="results/analyses/{analysis}/predictions.parquet",
        alarms=reported("results/analyses/{analysis}/alarms.csv"),
        alarm_sensors="results/analyses/{analysis}/alarm_sensors.csv",
        metrics="results/analyses/{analysis}/metrics.json",
        model=directory("results/analyses/{analysis}/model"),
        tables=reported_folder("results/analyses/{analysis}/tables", "csv"),
        study=directory("results/work/analyses/{analysis}/study"),
    log:
        "results/logs/analyses/{analysis}/evaluate_forecasts.log",
    wildcard_constraints:
        analysis=one_of(FORECASTS),
    conda:
        "../../envs/models.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=10),
        runtime=needs.scaled(15, per_mb=0.1),
    params:
        settings=plan.evaluation,
        injection=plan.injection,
        code=plan.code("forecast/evaluate_forecasts"),
    script:
        "../../scripts/forecast/evaluate_forecasts.py"


rule plot_forecasts:
    input:
        study=rules.evaluate_forecasts.output.study,
    output:
        figures=reported_folder("results/analyses/{analysis}/figures", "png"),
    log:
        "results/logs/analyses/{analysis}/plot_forecasts.log",
    wildcard_constraints:
        analysis=one_of(FORECASTS),
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=10),
        runtime=needs.scaled(10, per_mb=0.1),
    params:
        code=plan.code("forecast/plot_forecasts"),
    script:
        "../../scripts/forecast/plot_forecasts.py"


rule collect_forecasts:
    """The paper's tables have a row for each dataset, and an analysis knows only its own."""
    input:
        studies=expand(rules.evaluate_forecasts.output.study, analysis=FORECASTS),
    output:
        tables=reported_folder("results/studies/forecast", "csv"),
        study=directory("results/work/studies/forecast"),
    log:
        "results/logs/collect_forecasts.log",
    localrule: True
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=needs.scaled(600, per_mb=2),
        runtime=needs.scaled(5, per_mb=0.01),
    params:
        code=plan.code("forecast/collect_forecasts"),
    script:
        "../../scripts/forecast/collect_forecasts.py"


TARGETS += expand(rules.evaluate_forecasts.output, analysis=FORECASTS)
TARGETS += list(rules.collect_forecasts.output) * (len(FORECASTS) > 1)
