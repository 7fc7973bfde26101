# Datasets that join paper.yaml's only when `tiecast paper --only` names them.
explore: false

datasets:
  flickr:
    studies: [behavior]
    behavior:
      n_dimensions: 10000
      published: flickr
      shares: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1]
      main_shares: [0.1]
      methods: [Stacked, EdgeCluster, ModMax, NodeCluster, wvRN, Majority]
  youtube:
    studies: [behavior]
    behavior:
      n_dimensions: 1000
      published: youtube
      shares: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1]
      main_shares: [0.1]
      methods: [Stacked, EdgeCluster, NodeCluster, Majority]
