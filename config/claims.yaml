# Every checkable claim of the four talks, and the test that decides it.
#
# A test reads `value`, `ci_low` and `ci_high` from the rows of `table` that match `where`, on each of
# the paper's own `datasets` and of the `stand_ins`. With `method` and `minus`, it reads the paired
# difference between two methods instead. The claim holds on a row if the interval lies within
# `at_least` and `at_most`, and fails if it lies wholly outside. `strict` repeats a comparison under
# the strict protocol, a `note` says what a test cannot show, and `revised` says how a test was
# changed after its results were seen. docs/reproducing.md says how
# rows and datasets add up to a verdict.

behavior:
  - id: edgecluster-accuracy
    slide: Performance
    claim: EdgeCluster reaches its published Micro-F1 on BlogCatalog at every labelled share.
    published: 27.9% to 36.3%; we allow one point less
    datasets: [blogcatalog]
    test: {table: against_published, where: {method: EdgeCluster, metric: micro_f1}, at_least: -0.01}
  - id: comparable-to-modmax
    slide: Performance
    claim: Sparse dimensions predict about as well as ModMax's dense ones.
    published: Micro-F1 from 1.9 points below to 0.6 above
    datasets: [blogcatalog]
    stand_ins: [ppi]
    test: {method: EdgeCluster, minus: ModMax, where: {protocol: paper, metric: micro_f1}, at_least: -0.02}
    strict: {metric: micro_f1}
  - id: beats-nodecluster
    slide: Performance
    claim: Several affiliations per actor predict better than one.
    published: EdgeCluster above NodeCluster at every share
    datasets: [blogcatalog]
    stand_ins: [ppi]
    test: {method: EdgeCluster, minus: NodeCluster, where: {protocol: paper, metric: macro_f1}, at_least: 0}
    strict: {metric: macro_f1}
  - id: density
    slide: Sparsity
    claim: 500 dimensions of BlogCatalog are about 6% dense.
    published: 6%
    datasets: [blogcatalog]
    test: {table: sparsity, where: {statistic: density}, at_least: 0.05, at_most: 0.07}
  - id: memory
    slide: Sparsity
    claim: EdgeCluster's dimensions need far less memory than ModMax's.
    published: 88% less; we allow 85%
    datasets: [blogcatalog]
    test: {table: sparsity, where: {statistic: memory_reduction}, at_least: 0.85}
  - id: density-bound
    slide: Sparsity of Social Dimensions
    claim: Density stays under the bound that the degrees set.
    published: density over bound at most 1
    datasets: [blogcatalog]
    stand_ins: [ppi]
    test: {table: sparsity, where: {statistic: density_over_bound}, at_most: 1}
  - id: youtube-bound
    slide: Sparsity of Social Dimensions
    claim: With YouTube's exponent of 2.14, 1,000 dimensions are at most 0.54% dense.
    published: 0.54%
    datasets: [blogcatalog]
    test: {table: sparsity, where: {statistic: youtube_bound}, at_least: 0.0053, at_most: 0.0055}
    note: This evaluates the formula, and uses no data.
  - id: incremental
    slide: Overview of EdgeCluster Algorithm
    claim: Updating the centroids keeps up with new edges and actors.
    published: no figure; we ask for Micro-F1 within one point of a refit
    datasets: [blogcatalog]
    test: {method: EdgeCluster updated, minus: EdgeCluster, where: {protocol: paper, metric: micro_f1}, at_least: -0.01}
  - id: flickr-youtube-accuracy
    slide: Performance on YouTube
    claim: EdgeCluster reaches its published Micro-F1 on Flickr and YouTube.
    published: curves from 1% to 10% labelled; we allow one point less
    datasets: [flickr, youtube]
    test: {table: against_published, where: {method: EdgeCluster, metric: micro_f1}, at_least: -0.01}

ties:
  - id: balance
    slide: "15"
    claim: Friendship ties are more balanced than the same types shuffled over the network beneath them.
    published: friendship networks balanced, underlying ones not
    datasets: [epinions-signed, slashdot]
    stand_ins: [highschool]
    test: {table: theory_tests, where: {statistic: balance_over_shuffled}, at_least: 0}
    revised: The first test set typed triangles against all connected triads, which shuffled labels pass too.
  - id: structural-holes
    slide: "16"
    claim: Two strangers more often have the same type of tie with a structural hole spanner than chance gives.
    published: 25% to 150% above chance
    datasets: [epinions-signed, slashdot]
    stand_ins: [highschool]
    test: {table: theory_tests, where: {statistic: spanner_same_type_lift}, at_least: 0.25}
  - id: status
    slide: "17"
    claim: Triads agree with an order of status more often than under shuffled labels.
    published: 99% agree
    stand_ins: [manufacturing]
    test: {table: theory_tests, where: {statistic: status_over_shuffled}, at_least: 0}
    revised: The first test asked only that 98% of triads agree, which shuffled labels pass too.
    note: Ties to managers are so rare that almost no triad could disagree.
  - id: two-step-flow
    slide: "18"
    claim: Opinion leaders outrank ordinary users more often than chance gives.
    published: 71% to 84% above chance
    stand_ins: [manufacturing]
    test: {table: theory_tests, where: {statistic: leader_status_lift}, at_least: 0.71}
  - id: pfg-beats-svm
    slide: 22, 23
    claim: The factor graph infers types better than an SVM on attributes.
    published: higher F1
    datasets: [epinions-signed, slashdot, coauthor, coauthor-example, mobile]
    stand_ins: [highschool, enron-managers, manufacturing]
    test: {method: PFG, minus: SVM, where: {protocol: paper, metric: f1}, at_least: 0}
    strict: {metric: macro_f1}
  - id: theories-help
    slide: 24, 25
    claim: The social theories raise accuracy over correlation factors alone.
    published: 4% to 14%; we ask for 4 points of F1
    datasets: [epinions-signed, slashdot]
    stand_ins: [highschool, enron-managers, manufacturing]
    test: {method: PFG, minus: CRF, where: {protocol: paper, metric: f1}, at_least: 0.04}
    strict: {metric: macro_f1}
  - id: transfer-helps
    slide: 22, 23
    claim: Theory weights shared with a labelled source network improve on the target's own.
    published: TranFG above PFG
    datasets: [epinions-signed, slashdot]
    stand_ins: [highschool, enron-managers, manufacturing]
    test: {method: TranFG, minus: PFG, where: {protocol: paper, metric: f1}, at_least: 0}
    strict: {metric: macro_f1}
  - id: coauthor-to-enron
    slide: "23"
    claim: Transfer from advisor ties finds Enron's managers with an F1 of 90%.
    published: 90%
    untestable: Neither the authors' Enron extract nor their raw coauthor network is public.

links:
  - id: activity-follows-degree
    slide: "7"
    claim: Actors with more links have more items.
    published: positive correlation
    stand_ins: [epinions-timed, lastfm]
    test: {table: link_tests, where: {statistic: activity_degree_correlation}, at_least: 0}
  - id: assortativity
    slide: "7"
    claim: Linked actors have similar degrees.
    published: assortative
    stand_ins: [epinions-timed, lastfm, glasgow]
    test: {table: link_tests, where: {statistic: degree_assortativity}, at_least: 0}
  - id: reciprocation
    slide: "8"
    claim: Reciprocation is strong among new links.
    published: about 20% reciprocated; we ask for 15%
    stand_ins: [epinions-timed, glasgow]
    test: {table: link_tests, where: {statistic: reciprocated_share}, at_least: 0.15}
  - id: friends-of-friends
    slide: "8"
    claim: Many new links close a triangle.
    published: about 25% to 30%
    stand_ins: [epinions-timed, glasgow]
    test: {table: link_tests, where: {statistic: closure_share}, at_least: 0.25}
  - id: topical-overlap
    slide: "10"
    claim: Neighbours' profiles overlap more than their activity alone explains.
    published: above the null model
    stand_ins: [epinions-timed, lastfm, glasgow]
    test: {table: link_tests, where: {statistic: neighbour_similarity_over_null}, at_least: 0}
  - id: geographic-overlap
    slide: "11"
    claim: Neighbours live closer together than rewired links would.
    published: above the null model
    stand_ins: [glasgow]
    test: {table: link_tests, where: {statistic: same_place_over_null}, at_least: 0}
  - id: homophily
    slide: "14"
    claim: Pairs about to link are more alike than other pairs at distance 2.
    published: library cosine 0.04 against 0.02
    stand_ins: [epinions-timed, glasgow]
    test: {table: link_tests, where: {statistic: homophily_gain}, at_least: 0}
  - id: influence
    slide: "15"
    claim: Pairs grow more alike once they link, beyond matched pairs that never do.
    published: a jump at the time of linking
    stand_ins: [epinions-timed, glasgow]
    test: {table: link_tests, where: {statistic: influence_gain}, at_least: 0}
  - id: complete-auc
    slide: "20"
    claim: Rotation Forest on all features predicts links on a balanced sample.
    published: AUC 0.90; we allow 0.88
    stand_ins: [epinions-timed]
    test: {table: metrics, where: {method: Rotation Forest, protocol: paper, setting: "1:1", metric: auc}, at_least: 0.88}
  - id: topical-as-good
    slide: 20, 22
    claim: Profile features predict about as well as structural ones.
    published: AUC 0.82 against 0.838; we allow 5 points
    stand_ins: [epinions-timed, glasgow]
    test: {method: Rotation Forest topical, minus: Rotation Forest structural, where: {protocol: paper, metric: auc}, at_least: -0.05}
  - id: complete-beats-structural
    slide: "20"
    claim: Profile features add to structural ones.
    published: AUC 0.90 against 0.838
    stand_ins: [epinions-timed, glasgow]
    test: {method: Rotation Forest, minus: Rotation Forest structural, where: {protocol: paper, metric: auc}, at_least: 0}
    strict: {metric: auc}
  - id: unbalanced
    slide: "20"
    claim: Prediction holds up with 100 non-links per link.
    published: AUC 0.86
    stand_ins: [epinions-timed]
    test: {table: metrics, where: {method: Rotation Forest, protocol: paper, setting: "1:100", metric: auc}, at_least: 0.86}

closure:
  - id: triangle-law
    slide: "4"
    claim: Twice the friends gives more than twice the triangles.
    published: an exponent above 1
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {table: closure_tests, where: {statistic: triangle_exponent}, at_least: 1}
  - id: men-close-more
    slide: 12, 15
    claim: Triads of men close more often than triads of women.
    published: higher for three men than for three women
    stand_ins: [enron-mail, glasgow]
    test: {table: closure_tests, where: {statistic: men_minus_women}, at_least: 0}
  - id: leaders-close-more
    slide: 14, 15
    claim: Triads of three opinion leaders close more often than triads of none.
    published: higher for three leaders than for none
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {table: closure_tests, where: {statistic: leaders_111_minus_000}, at_least: 0}
  - id: rich-get-richer
    slide: "28"
    claim: A triad closes more often if A is an opinion leader.
    published: higher if A is a leader
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {table: closure_tests, where: {statistic: leaders_1XX_minus_0XX}, at_least: 0}
  - id: ordinary-middles
    slide: "28"
    claim: As on Weibo, a triad closes less often if its middle is an opinion leader.
    published: lower if the middle is a leader
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {table: closure_tests, where: {statistic: leaders_X1X_minus_X0X}, at_most: 0}
  - id: triadfg-f1
    slide: "20"
    claim: TriadFG predicts closure on a balanced sample.
    published: F1 0.926; we allow 0.90
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {table: metrics, where: {method: TriadFG, protocol: paper, setting: random split, metric: f1}, at_least: 0.90}
    note: The balanced sample leaks its labels; compare the Shared pair baseline, which uses only that leak.
  - id: triadfg-beats-logistic
    slide: "20"
    claim: Correlation between triads improves on logistic regression.
    published: F1 0.926 against 0.897
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {method: TriadFG, minus: Logistic regression, where: {protocol: paper, setting: random split, metric: f1}, at_least: 0}
    note: TriadFG also has a history factor of our own, which the baselines lack; see TriadFG without history.
    strict: {metric: average_precision}
  - id: triadfg-beats-svm
    slide: "20"
    claim: TriadFG improves on an SVM.
    published: F1 0.926 against 0.866
    stand_ins: [epinions-timed, collegemsg, mathoverflow]
    test: {method: TriadFG, minus: SVM, where: {protocol: paper, setting: random split, metric: f1}, at_least: 0}
    note: TriadFG also has a history factor of our own, which the baselines lack; see TriadFG without history.
    strict: {metric: average_precision}
