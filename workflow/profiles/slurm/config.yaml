# snakemake --profile workflow/profiles/slurm, or anywhere: faultlens run --profile slurm
# docs/cluster.md says how to name a partition or an account, and how to ask for GPUs.
executor: slurm
jobs: 100 # submitted at a time
cores: 8 # the most that one submission asks for
local-cores: 1
keep-going: true
retries: 2 # each with twice the memory and time
latency-wait: 60 # for a network file system
show-failed-logs: true

# squeue answers on every cluster, where sacct needs a database. It forgets a job after MinJobAge.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
slurm-logdir: results/logs/slurm

# Jobs of a group that depend on each other are one submission. Training is in no group, so that
# nothing else holds its GPU.
groups:
  simulate_logs: reading
  simulate_pump: reading
  ingest_logs: reading
  inject_faults: injecting
  check_recordings: recordings
  cut_recordings: recordings
  plot_recordings: recordings
  gather_dataset: datasets
  read_table: datasets
  plot_quality: datasets
  fit_detector: detecting
  score_readings: detecting
  explain_scores: detecting
  gather_results: evaluating
  evaluate_results: evaluating
  evaluate_compound: evaluating
  evaluate_diagnosis: evaluating
  evaluate_forecasts: evaluating
  plot_detection: evaluating
  plot_compound: evaluating
  plot_diagnosis: evaluating
  plot_forecasts: evaluating
# And so are this many that do not.
group-components:
  injecting: 8
  datasets: 4
  evaluating: 4
