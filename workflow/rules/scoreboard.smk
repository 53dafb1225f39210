# Analyses with `compare` refit other detectors under their own protocol, and are set side by side.
CONTESTS = [name for name in DETECTION if plan.config.analyses[name].compare]


rule compare_detectors:
    input:
        readings=plan.readings,
        events=plan.events,
        scored=plan.stage("scored"),
        published=plan.published,
    output:
        contest="results/work/analyses/{analysis}/contest.parquet",
    log:
        "results/logs/analyses/{analysis}/compare_detectors.log",
    conda:
        "../../envs/models.yaml"
    resources:
        mem_mb=needs.scaled(2000, per_mb=20),
        runtime=needs.scaled(60, per_mb=2),
    params:
        settings=plan.evaluation,
        fitting=plan.settings(Training, fitting=True),
        known=plan.known_faults,
        code=plan.code("detection/compare_detectors"),
    script:
        "../../scripts/detection/compare_detectors.py"


rule collect_scoreboard:
    input:
        contests=expand(rules.compare_detectors.output.contest, analysis=CONTESTS),
    output:
        tables=reported_folder("results/studies/scoreboard", "csv"),
        study=directory("results/work/studies/scoreboard"),
    log:
        "results/logs/collect_scoreboard.log",
    localrule: True
    conda:
        "../../envs/models.yaml"
    resources:
        mem_mb=800,
        runtime=5,
    params:
        code=plan.code("detection/collect_scoreboard"),
    script:
        "../../scripts/detection/collect_scoreboard.py"


TARGETS += list(rules.collect_scoreboard.output) * bool(CONTESTS)
