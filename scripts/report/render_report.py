from pathlib import Path

from faultlens.evaluate.fleet import attention
from faultlens.jobs.files import read_json, read_tables, write_csv
from faultlens.jobs.job import start
from faultlens.report.page import analysis_section, dataset_section, render, study_section

contents, given, output = start(snakemake), snakemake.input, snakemake.output
datasets = [
    about | dataset_section(read_json(quality), Path(figures).glob("*.png"))
    for about, quality, figures in zip(
        contents["datasets"], given.qualities, given.coverages, strict=True
    )
]
analyses = []
for about, study, figures in zip(contents["analyses"], given.studies, given.figures, strict=True):
    summary, tables = read_json(Path(study, "summary.json")), read_tables(Path(study, "tables"))
    board, pictures = read_tables(Path(study, "board")), Path(figures).glob("*.png")
    files = [Path(figures).with_name(name) for name in ("alarms.csv", "alarm_sensors.csv")]
    downloads = {file.name: file.read_text("utf-8") for file in files if board}
    analyses.append(
        about | analysis_section(about["kind"], summary, tables, pictures, board, downloads)
    )
studies = [
    study_section(study.name, read_json(study / "summary.json"), read_tables(study / "tables"))
    for study in map(Path, given.across)
]
write_csv(ranked := attention(datasets, analyses), output.attention)
page = render(ranked, Path(output.attention).read_text("utf-8"), datasets, analyses, studies)
Path(output.page).write_text(page, encoding="utf-8")

problems = [
    f"Error in {kind} {section['name']}{', asset ' * bool(e['asset'])}{e['asset']}: {e['error']}\n"
    for kind, sections in (("dataset", datasets), ("analysis", analyses))
    for section in sections
    for e in section["errors"]
]
Path(output.problems).write_text("".join(problems), encoding="utf-8")
