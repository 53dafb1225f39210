# Snakemake applies this profile by itself, because it lies beside the Snakefile.
rerun-incomplete: true # redo the job that a kill interrupted
scheduler: greedy # the default starts a solver after each job, and gains nothing here
