rule plot_quality:
    input:
        quality=rules.gather_dataset.output.quality,
    output:
        figures=reported_folder("results/datasets/{dataset}/figures", "png"),
    log:
        "results/logs/datasets/{dataset}/plot_quality.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(800, per_mb=20),
        runtime=needs.scaled(10, per_mb=0.1),
    params:
        code=plan.code("report/plot_quality"),
    script:
        "../../scripts/report/plot_quality.py"


rule render_report:
    input:
        qualities=expand(rules.gather_dataset.output.quality, dataset=plan.config.datasets),
        coverages=expand(rules.plot_quality.output.figures, dataset=plan.config.datasets),
        studies=expand("results/work/analyses/{analysis}/study", analysis=plan.config.analyses),
        figures=expand("results/analyses/{analysis}/figures", analysis=plan.config.analyses),
        across=[target for target in TARGETS if target.startswith("results/work/studies/")],
    output:
        attention="results/attention.csv",
        page=report("results/report.html", "../report/page.rst", category="Overview"),
        problems="results/work/problems.txt",
    log:
        "results/logs/render_report.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=needs.scaled(1000, per_mb=8),
        runtime=needs.scaled(10, per_mb=0.05),
    params:
        settings=plan.contents,
        code=plan.code("report/render_report"),
    script:
        "../../scripts/report/render_report.py"


rule check_assets:
    """A bad asset costs the others nothing, and still fails the run once all else is written."""
    input:
        TARGETS,
        problems=rules.render_report.output.problems,
    output:
        touch("results/work/checked"),
    log:
        "results/logs/check_assets.log",
    localrule: True
    conda:
        "../../envs/logs.yaml"
    resources:
        mem_mb=100,
        runtime=1,
    shell:
        "tee {log} <{input.problems} >&2; test ! -s {input.problems}"
