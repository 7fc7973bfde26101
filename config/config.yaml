# The offline demo: every stage on a generated network. README.md, beside this file, lists every key.
output: results
seed: 0

datasets:
  demo:
    source:
      synthetic: {}
    behavior:
      shares: [0.2, 0.5, 0.8]
      main_shares: [0.8]
      repeats: 3
      methods: [Stacked, EdgeCluster, ModMax, NodeCluster, wvRN, Majority]
    ties:
      repeats: 3
      methods: [SVM, Logistic regression, CRF, PFG, Stacked]
      ablations: true
      labelling_curve: true
    links: {test_pairs: 60000, test_intervals: 2, training_intervals: 2, predicted_pairs: 100000}
    closure: {test_triads: 50000, training_triads: 15000, observed_triads: 50000}
    interactions: {test_periods: 2, test_pairs: 50000, training_periods: 6, training_events: 5000}
    mechanisms: {rewirings: 50}
