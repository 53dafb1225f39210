from faultlens.jobs.drawing import draw
from faultlens.jobs.files import read_json
from faultlens.jobs.job import start
from faultlens.report.quality_figures import recording_figures

start(snakemake)
draw(snakemake, [recording_figures(read_json(snakemake.input.quality))])
