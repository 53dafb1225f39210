from faultlens.config.compound import Cutting
from faultlens.jobs.files import read_json
from faultlens.jobs.job import start
from faultlens.jobs.segments import write_segments
from faultlens.jobs.shard import produce

settings, catalogue = Cutting(**start(snakemake)), read_json(snakemake.input.catalogue)
produce(snakemake.output.segments, [], lambda folder: write_segments(catalogue, settings, folder))
