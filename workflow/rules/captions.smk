# For `snakemake --report`, whose captions are those of results/report.html.
import tomllib

from faultlens.jobs.fingerprint import PACKAGE


report: "../report/workflow.rst"


# The config is all that a caption's template can see of the workflow.
config["captions"] = {
    file.stem: tomllib.loads(file.read_text("utf-8"))
    for file in (PACKAGE / "report" / "captions").glob("*.toml")
}
config["kinds"] = {name: analysis.kind for name, analysis in plan.config.analyses.items()}
config["simulated"] = {
    "dataset": {name: bool(d.simulate or d.inject) for name, d in plan.config.datasets.items()}
}
config["simulated"]["analysis"] = {
    name: config["simulated"]["dataset"][analysis.dataset]
    for name, analysis in plan.config.analyses.items()
}


def reported(path, **options):
    """A table or figure, filed under its analysis or dataset."""
    return report(
        path,
        caption="../report/result.rst",
        category=lambda wildcards: wildcards.get("analysis") or "Datasets and studies",
        **{"subcategory": "Tables"} | options,
    )


def reported_folder(path, suffix):
    """A folder of tables or figures, whose names depend on the data."""
    part = "{dataset}" if "{dataset}" in path else Path(path).name.capitalize()
    return reported(directory(path), subcategory=part, patterns=[f"{{name}}.{suffix}"])
