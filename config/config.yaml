# The offline demo: every stage on a generated network. README.md, beside this file, lists every key.
output: results
seed: 0

datasets:
  demo:
    source:
      synthetic: {}
