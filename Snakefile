# faultlens: sensor logs in; alarms out, each with the sensors and the hours that caused it.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/captions.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/detection.smk"
include: "workflow/rules/scoreboard.smk"
include: "workflow/rules/compound.smk"
include: "workflow/rules/diagnosis.smk"
include: "workflow/rules/forecast.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    input:
        TARGETS,
        rules.render_report.output.page,
        rules.check_assets.output,
