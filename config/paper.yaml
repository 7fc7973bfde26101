# The four papers on public data. README.md, beside this file, lists every key.
output: results/paper
seed: 0
claims: true
explore: false

behavior:
  methods: [Stacked, EdgeCluster, EdgeCluster updated, EdgeCluster logistic, ModMax, NetMF, Block model,
            NodeCluster, wvRN, Majority]
  shares: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  main_shares: [0.1, 0.5, 0.9]
  repeats: 10
  talk_tables: true
  label_next_repeats: 5

ties:
  methods: [SVM, Logistic regression, CRF, PFG, PFG by gradient, Stacked]
  paper_shares: [0.4]
  strict_shares: [0.4, 0.8]
  ablations: true
  transfer_shares: [0.01, 0.03, 0.1, 0.2]
  labelling_curve: true

links:
  methods: [Boosted trees, Rotation Forest, Rotation Forest structural, Rotation Forest topical,
            Rotation Forest without dimensions, Common neighbours, Jaccard, Adamic-Adar, Resource allocation,
            Preferential attachment, Local path, Distance, Reverse link, Recent activity]
  folds: 10
  ratios: [1, 10, 100]
  predicted_pairs: 2000000

closure:
  test_intervals: 3
  test_triads: 300000
  training_intervals: 3
  balanced_triads: 100000
  repeats: 3
  ablations: true
  observed_intervals: 5

mechanisms:
  closure_effects: true
  cases: 50000
  predictive: false

# The larger datasets leave out the slowest methods and curves, so that the whole run fits in half an hour.
datasets:
  blogcatalog:
    studies: [behavior]
    behavior: {n_dimensions: 5000, published: blogcatalog, sweep: [100, 200, 500, 1000, 2000, 5000, 10000]}
  ppi:
    studies: [behavior]
    behavior: {sweep: [50, 100, 200, 500, 1000, 2000, 5000]}
  chameleon:  # Not of the talk: it shows what attributes add, and is small enough for every CI run.
    studies: [behavior]
    behavior:
      methods: [Stacked, EdgeCluster, wvRN, Majority]
      shares: [0.8]
      repeats: 5
      talk_tables: false
      label_next_repeats: 0

  epinions-signed:
    studies: [ties]
    ties:
      methods: &without_gradient [SVM, Logistic regression, CRF, PFG, Stacked]
      transfer_from: [slashdot]
      transfer_shares: []
      labelling_curve: false
  slashdot:
    studies: [ties]
    ties:
      methods: *without_gradient
      transfer_from: [epinions-signed]
      transfer_shares: [0.01, 0.1]
      labelling_curve: false
  bitcoin-otc:
    studies: [ties, links]
    ties: {repeats: 3, transfer_from: [slashdot], transfer_shares: []}
    links: {ratios: [1]}
  bitcoin-alpha:
    studies: [ties]
    ties: {repeats: 3, methods: *without_gradient, transfer_from: [slashdot], labelling_curve: false}
  bitcoin-otc-bands:
    studies: [ties]
    ties: {repeats: 1, methods: *without_gradient, strict_shares: [0.4], ablations: false, labelling_curve: false}
  highschool:
    studies: [ties]
    ties: {transfer_from: [slashdot], transfer_shares: [0.03, 0.1]}
  enron-managers:
    studies: [ties]
    ties: {transfer_from: [manufacturing], transfer_shares: [0.03, 0.1, 0.2]}
  manufacturing:
    studies: [ties, links]
    ties: {transfer_from: [enron-managers, bitcoin-otc], transfer_shares: [0.03, 0.1, 0.2]}
    links: {ratios: [1]}
  coauthor:
    studies: [ties]
    ties: {transfer_from: [mobile], labelling_curve: false}
  coauthor-example:
    studies: [ties]
    ties: {labelling_curve: false}
  mobile:
    studies: [ties]
    ties: {transfer_from: [coauthor], labelling_curve: false}

  epinions-timed:
    studies: [links, closure, mechanisms]
    links:
      methods: [Boosted trees, Boosted trees without activity, Rotation Forest, Rotation Forest structural,
                Rotation Forest topical, Rotation Forest without dimensions, Common neighbours, Jaccard, Adamic-Adar,
                Resource allocation, Preferential attachment, Local path, Distance, Reverse link, Recent activity]
      paper_interval: 4  # As in the talk.
      paper_pairs: 10000
      candidate_pairs: 100000000  # No actor's list is cut short.
      test_pairs: 2500000
  mathoverflow:
    studies: [links, closure, mechanisms]
    links:
      methods: [Boosted trees, Rotation Forest, Rotation Forest without dimensions, Common neighbours, Jaccard,
                Adamic-Adar, Resource allocation, Preferential attachment, Local path, Distance, Reverse link,
                Recent activity]
      ratios: [1]
      test_pairs: 1500000
  collegemsg:
    studies: [links, closure, interactions, mechanisms]
    interactions: {benchmark: true, published: collegemsg}
    links: {ratios: [1]}
  lastfm:
    studies: [links]
    links: {ratios: [1]}
  glasgow:
    studies: [links, closure, mechanisms]
  enron-mail:
    studies: [closure, mechanisms]
    closure: {place: department}
  enron-events:
    studies: [interactions]
    interactions: {benchmark: true, published: enron-events, test_periods: 10}
  wikipedia-edits:
    studies: [interactions]
    interactions: {benchmark: true, published: wikipedia-edits, test_periods: 1}
  social-evolution:
    studies: [interactions, mechanisms]
    mechanisms:
      terms: [inertia, reciprocity, "tie:friendship", "reverse_tie:friendship", "same:grade", "same:floor"]
      closure_effects: false
