# Submit each job to Slurm. Memory and time come from the rules, and grow with each retry.
executor: slurm
jobs: 64
cores: 256
local-cores: 2
retries: 2
latency-wait: 60
rerun-incomplete: true
keep-going: true
slurm-init-seconds-before-status-checks: 10

config:
  shards: 4

set-threads:
  convert_dataset: 2
  extract_dimensions: 4
  score_tests: 4
  classify_behavior: 4
  train_factor_graph: 4
  predict_links: 4
  fit_model: 4
  apply_model: 4
  conclude_study: 4
