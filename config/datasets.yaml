# The public datasets. docs/datasets.md explains the keys and how to add an entry.

blogcatalog:
  title: BlogCatalog
  credit: Tang & Liu 2009; Zafarani & Liu 2009
  licence: None stated
  studies: [behavior]
  converter: social-dimensions-mat
  folder: blogcatalog
  files:
    blogcatalog.mat:
      url: https://raw.githubusercontent.com/phanein/deepwalk/6e6dff245e4692e9bea47e9017c1034e51afbf29/example_graphs/blogcatalog.mat
      sha256: d4f4fb89ce1ccd4b7e2a183386c000773cc9362cc61f1be5b246a6d9c259da8f
  counts: {actors: 10312, links: 333983, labels: 39}

ppi:
  title: Human protein interactions
  credit: Grover & Leskovec 2016
  licence: None stated
  studies: [behavior]
  converter: social-dimensions-mat
  folder: ppi
  files:
    Homo_sapiens.mat:
      url: https://raw.githubusercontent.com/eXascaleInfolab/NodeSketch/48dca4c136fd925137183757fa7a8527f030955d/graphs/Homo_sapiens.mat
      sha256: 8a32b88b0576276f02d7aaa3fd282e8617a3e6db8d39abb6212a283363bf1183
  counts: {actors: 3890, links: 37845, labels: 50}

flickr:
  title: Flickr
  credit: Tang & Liu 2009; Zafarani & Liu 2009
  licence: None stated
  studies: [behavior]
  converter: social-dimensions-zip
  folder: flickr
  files:
    Flickr-dataset.zip:
      url: https://datasets.syr.edu/uploads/1283157931/Flickr-dataset.zip
      sha256: null
  counts: {actors: 80513, links: 5899882, labels: 195}

youtube:
  title: YouTube
  credit: Tang & Liu 2009; Zafarani & Liu 2009
  licence: None stated
  studies: [behavior]
  converter: social-dimensions-zip
  folder: youtube
  files:
    YouTube-dataset.zip:
      url: https://raw.githubusercontent.com/rodrigomafort/InstanciasWTSS/8780e9c9c1574f48ed8fb73ae183f9670cc3760a/InstanciasTSS/YouTube2/YouTube-dataset.zip
      sha256: null
  counts: {actors: 1138499, links: 2990443, labels: 47}

epinions-signed:
  title: Epinions trust and distrust
  credit: Leskovec, Huttenlocher & Kleinberg 2010 (SNAP)
  licence: None stated
  studies: [ties]
  converter: snap-signed
  folder: epinions-signed
  files:
    soc-sign-epinions.txt.gz:
      url: https://raw.githubusercontent.com/thanospappas/ESl/1ff83d069131388b0d4a2f8f195ca90a2e5006f9/datasets/soc-sign-epinions.txt.gz
      sha256: 214513a32f1375695ceab7d7581e463ebe44daa573492de699b0c5d1cf3dde60
  counts: {actors: 131828, links: 840799, events: 841372}

slashdot:
  title: Slashdot friends and foes
  credit: Leskovec, Huttenlocher & Kleinberg 2010 (SNAP)
  licence: None stated
  studies: [ties]
  converter: snap-signed
  folder: slashdot
  files:
    soc-sign-Slashdot090221.txt.gz:
      url: https://raw.githubusercontent.com/thanospappas/ESl/1ff83d069131388b0d4a2f8f195ca90a2e5006f9/datasets/soc-sign-Slashdot090221.txt.gz
      sha256: 55e69b402f2d40bc40e36c7c1211557a3d61927d5a45817f8d3db2d367080ca7
  counts: {actors: 82140, links: 549202}

bitcoin-otc:
  title: Bitcoin OTC
  credit: Kumar et al. 2016 (SNAP)
  licence: None stated
  studies: [ties, links]
  converter: snap-rated
  folder: bitcoin-otc
  files:
    soc-sign-bitcoinotc.csv.gz:
      url: https://raw.githubusercontent.com/Starkiller13/LFN_project/afdf7f1e69d824f6044380969559fec91cfeee13/data/soc-sign-bitcoinotc.csv.gz
      sha256: 6424ac981dad3a019f697fc1b9fcd85c19d8d9f039797758e9ffb6fea100c373
  counts: {actors: 5881, links: 35592}

bitcoin-otc-bands:
  title: Bitcoin OTC in three rating bands
  credit: Kumar et al. 2016 (SNAP)
  licence: None stated
  studies: [ties]
  converter: snap-rating-bands
  folder: bitcoin-otc
  files:
    soc-sign-bitcoinotc.csv.gz:
      url: https://raw.githubusercontent.com/Starkiller13/LFN_project/afdf7f1e69d824f6044380969559fec91cfeee13/data/soc-sign-bitcoinotc.csv.gz
      sha256: 6424ac981dad3a019f697fc1b9fcd85c19d8d9f039797758e9ffb6fea100c373
  counts: {actors: 5881, links: 35592}

bitcoin-alpha:
  title: Bitcoin Alpha
  credit: Kumar et al. 2016 (SNAP)
  licence: None stated
  studies: [ties, links]
  converter: snap-rated
  folder: bitcoin-alpha
  files:
    soc-sign-bitcoinalpha.csv.gz:
      url: https://raw.githubusercontent.com/Starkiller13/LFN_project/afdf7f1e69d824f6044380969559fec91cfeee13/data/soc-sign-bitcoinalpha.csv.gz
      sha256: 3a178611b9c2f39c9a0dc75936f28557317f1733319b49da4838232b3757cd76
  counts: {actors: 3783, links: 24186}

coauthor:
  title: Coauthor advisor ties
  credit: Tang, Lou & Kleinberg 2012
  licence: For research use
  studies: [ties]
  converter: factor-text
  folder: coauthor
  files:
    coauthor.dat:
      url: https://raw.githubusercontent.com/hhh225/openCRF/f8493e4bd6d0a9e7a7a368bd3a8f2abf8e96bda1/coauthor.dat
      sha256: 1d23f895e6baecc4f96f2e3b021df84e28e55c5a1216bd7a99197f81ce506db0
  counts: {variables: 1534, factors: 5855}

coauthor-example:
  title: Coauthor advisor ties, the larger example
  credit: Tang, Lou & Kleinberg 2012
  licence: For research use
  studies: [ties]
  converter: factor-text
  folder: coauthor
  files:
    example.txt:
      url: https://raw.githubusercontent.com/hhh225/openCRF/f8493e4bd6d0a9e7a7a368bd3a8f2abf8e96bda1/example.txt
      sha256: 5146f48edc35cba4cd3cf7f34a34855eaaae5d450a44035a9698a3d0661670d6
  counts: {variables: 6096, factors: 24268}

mobile:
  title: Mobile ties
  credit: Tang, Lou & Kleinberg 2012
  licence: For research use
  studies: [ties]
  converter: factor-text
  folder: mobile
  files:
    mobiled.txt:
      url: https://raw.githubusercontent.com/hhh225/openCRF/f8493e4bd6d0a9e7a7a368bd3a8f2abf8e96bda1/mobiled.txt
      sha256: bfb6b0c40517e887f6ff60a6a2a8902dad0a72a6fd533cb28770cf8773caa97f
  counts: {variables: 1984, factors: 27598}

highschool:
  title: High school contacts and friendships
  credit: Mastrandrea, Fournet & Barrat 2015 (SocioPatterns)
  licence: CC BY-NC-SA
  studies: [ties]
  stands_in_for: Mobile
  converter: highschool
  folder: highschool
  files:
    High-School_data_2013.csv.gz:
      url: https://raw.githubusercontent.com/musci8/SVH/e51312f606dd729b15cc209057e17dc1acb1fd9e/data/High-School_data_2013.csv.gz
      sha256: ecf4a90312c8d72057f72e936c366b470e63876da7db846300044795f045e2ea
    Friendship-network_data_2013.csv.gz:
      url: https://raw.githubusercontent.com/stivalaa/ALAAMEE/23b80aa6284cfbf7692c0bb23756caa43f5695e6/examples/data/directed/HighSchoolFriendship/Friendship-network_data_2013.csv.gz
      sha256: 22b2c9d09bfca93a18962698918ad58dce683952dc4fce4c69a9fc03d3c11713
    metadata_2013.txt:
      url: https://raw.githubusercontent.com/stivalaa/ALAAMEE/23b80aa6284cfbf7692c0bb23756caa43f5695e6/examples/data/directed/HighSchoolFriendship/metadata_2013.txt
      sha256: b960986186214d2dede8496a6d5c270805d150b88a0b76419815f1b5ccca4dd8
  counts: {actors: 327, links: 5818, events: 188508}

enron-managers:
  title: Enron managers
  credit: Namata, Kok & Getoor 2011
  licence: None stated
  studies: [ties]
  stands_in_for: the paper's extract of Enron
  converter: enron-managers
  folder: enron-managers
  files:
    enron.DIRECTED.emailof.tab:
      url: https://raw.githubusercontent.com/linqs/collective-graph-identification-refactor/e4909ba5cc2d5b4a39c21f03850aa9c502f2ba85/c3/namata-kdd11-data/enron/enron-samples-highunk/outputgraph/enron.DIRECTED.emailof.tab
      sha256: 2552e91565ee525a648b1495512001b355fa2288528795d4198a942a1ccf6264
    enron.DIRECTED.sentto.tab:
      url: https://raw.githubusercontent.com/linqs/collective-graph-identification-refactor/e4909ba5cc2d5b4a39c21f03850aa9c502f2ba85/c3/namata-kdd11-data/enron/enron-samples-highunk/outputgraph/enron.DIRECTED.sentto.tab
      sha256: bbe267a38a7913545b22e10461ee384756163a431bd44bf4f9a9135fd75d50cc
    enron.NODE.person.tab:
      url: https://raw.githubusercontent.com/linqs/collective-graph-identification-refactor/e4909ba5cc2d5b4a39c21f03850aa9c502f2ba85/c3/namata-kdd11-data/enron/enron-samples-highunk/outputgraph/enron.NODE.person.tab
      sha256: 01dc8bc23adc52ee105d07852556478f5b8db4575c567c9ecfe0f8c1dd2bdef2
    enron.UNDIRECTED.submgr.tab:
      url: https://raw.githubusercontent.com/linqs/collective-graph-identification-refactor/e4909ba5cc2d5b4a39c21f03850aa9c502f2ba85/c3/namata-kdd11-data/enron/enron-samples-highunk/outputgraph/enron.UNDIRECTED.submgr.tab
      sha256: 236ebcc1991ce125ef022e46c8822d8e93ac6727248e4f4f29dcd074843267f6
  counts: {actors: 146, links: 1649}

manufacturing:
  title: Mail in a manufacturing company
  credit: Nurek & Michalski 2020
  licence: CC0
  studies: [ties, links]
  converter: manufacturing
  folder: manufacturing
  files:
    communication.csv:
      url: https://raw.githubusercontent.com/gotsdanker/organizational-structure-detection/51f4752f86d011b136a48e5c042bff34a7f3b76f/manufacturing_company/data/raw/communication.csv
      sha256: be4b46dd1cdf80c80d796e50dbbac08f713a2ab84b513886d26011719530899e
    reportsto.csv:
      url: https://raw.githubusercontent.com/gotsdanker/organizational-structure-detection/51f4752f86d011b136a48e5c042bff34a7f3b76f/manufacturing_company/data/raw/reportsto.csv
      sha256: d6598f28389231144c868d1c2b8b7d2a475f41555c867cbd84fdc2f141eea929
  counts: {actors: 167, links: 5783, events: 82927}

epinions-timed:
  title: Epinions trust and ratings over time
  credit: Tang, Gao & Liu 2012
  licence: None stated
  studies: [links, closure]
  stands_in_for: aNobii and Weibo
  converter: epinions-timed
  folder: epinions-timed
  files:
    trust_with_timestamp.mat:
      url: https://raw.githubusercontent.com/shashankg7/Trust-Inference/43e4a5154561640eecf49e6b0290d6ac977ab5e7/trust_with_timestamp.mat
      sha256: ec7f46784b8f03fa3c1cadea85e0f3991af5aec8629e7124fdd03dfedd5f6ace
    trust.mat:
      url: https://raw.githubusercontent.com/shashankg7/Trust-Inference/43e4a5154561640eecf49e6b0290d6ac977ab5e7/trust.mat
      sha256: 0da70b3fa1818bdbe11986553bedf7e85ba71b25c813da77a841d7399d93c348
    rating_with_timestamp.mat:
      url: https://raw.githubusercontent.com/shashankg7/Trust-Inference/43e4a5154561640eecf49e6b0290d6ac977ab5e7/rating_with_timestamp.mat
      sha256: a92e055b71b2e6ca70875979af79b90ef23360f4573204cade9a381ac1958509
  counts: {actors: 8518, links: 299936, events: 300548}

glasgow:
  title: Glasgow teenage friendships
  credit: West & Sweeting 1995; Michell & Amos 1997
  licence: None stated
  studies: [links, closure]
  stands_in_for: aNobii and Weibo
  converter: glasgow
  folder: glasgow
  files: &glasgow_files
    Glasgow-friendship.RData:
      url: https://raw.githubusercontent.com/omiridoue/ergm-glasgow-teen-network/9df873d98659355090683bd691d5c623d51c0964/data/Glasgow-friendship.RData
      sha256: 6581a0d171576a37303258a81de13bba09339944a44f70c6364b03e1012b34a7
    Glasgow-demographic.RData:
      url: https://raw.githubusercontent.com/omiridoue/ergm-glasgow-teen-network/9df873d98659355090683bd691d5c623d51c0964/data/Glasgow-demographic.RData
      sha256: 11e6bf951e7290e1ea078e7d2dfdaf295aa1bd13a2a8f277bc1f32630b942ee9
    Glasgow-geographic.RData:
      url: https://raw.githubusercontent.com/omiridoue/ergm-glasgow-teen-network/9df873d98659355090683bd691d5c623d51c0964/data/Glasgow-geographic.RData
      sha256: 49ce5c038cf294918695f8ede2e63b5717f192ccc91829b81c1c750ec9c0aa48
    Glasgow-lifestyle.RData:
      url: https://raw.githubusercontent.com/omiridoue/ergm-glasgow-teen-network/9df873d98659355090683bd691d5c623d51c0964/data/Glasgow-lifestyle.RData
      sha256: db2ec70804c386cb7eefd37de492da3dad1795cedb33adeeca8243692ebb4de0
  counts: {actors: 160, events: 1600}

glasgow-closeness:
  title: Glasgow teenagers' friends and best friends
  credit: West & Sweeting 1995; Michell & Amos 1997
  licence: None stated
  studies: [ties]
  converter: glasgow-closeness
  folder: glasgow
  files: *glasgow_files
  counts: {actors: 160, events: 1600}

lastfm:
  title: Last.fm friends, artists and tags
  credit: Cantador, Brusilovsky & Kuflik 2011 (HetRec)
  licence: For non-commercial use
  studies: [links]
  stands_in_for: aNobii
  converter: lastfm
  folder: lastfm
  files:
    user_friends.dat:
      url: https://raw.githubusercontent.com/Yaliang/last.fm-recommender/011da503e2553ab3d9a9979037cc3371fc178102/hetrec2011-lastfm-2k/user_friends.dat
      sha256: 5c6e9f9e1fb544a1dd2144fa861d5c5fcf26ec8e3fd3cac759a520677f9291b9
    user_artists.dat:
      url: https://raw.githubusercontent.com/Yaliang/last.fm-recommender/011da503e2553ab3d9a9979037cc3371fc178102/hetrec2011-lastfm-2k/user_artists.dat
      sha256: edbb24b56424eadec8fbe60f05037749360ea4bef7e51821ca96fb4b1c5b38dc
    user_taggedartists.dat:
      url: https://raw.githubusercontent.com/Yaliang/last.fm-recommender/011da503e2553ab3d9a9979037cc3371fc178102/hetrec2011-lastfm-2k/user_taggedartists.dat
      sha256: 2472e517cd7f3e6f3be4ea8909cdc1db98f3da045f5043a080c891b3b8895a3d
  counts: {actors: 1892, links: 12717, items: 279313}

enron-mail:
  title: Enron mail
  credit: Perry & Wolfe 2011; Zhou et al. 2007
  licence: None stated
  studies: [closure]
  stands_in_for: Weibo
  converter: enron-mail
  folder: enron-mail
  files:
    employees.tsv:
      url: https://raw.githubusercontent.com/patperry/interaction-proc/cf8dfd6b5e1d0684bc1e67e012bf8b8a3e2225a4/data/enron/employees.tsv
      sha256: 05794eba0e94f1d8e5bff47d43eb9a26b737e46d4aacadfea5a817e49fda0f90
    messages.tsv:
      url: https://raw.githubusercontent.com/patperry/interaction-proc/cf8dfd6b5e1d0684bc1e67e012bf8b8a3e2225a4/data/enron/messages.tsv
      sha256: e26606cfb7a9b6c3a3f11bc7e0a23c7ca83a09bb589760b3a1287b9b01efb776
    recipients.tsv:
      url: https://raw.githubusercontent.com/patperry/interaction-proc/cf8dfd6b5e1d0684bc1e67e012bf8b8a3e2225a4/data/enron/recipients.tsv
      sha256: cbc71bc8822365b451fb1d4d1e7ba48de2f4d23cda94008368a425cc8a2023f8
  counts: {actors: 156, links: 2715, events: 38388}

collegemsg:
  title: College messages
  credit: Panzarasa et al. 2009 (SNAP)
  licence: None stated
  studies: [links, closure, interactions]
  stands_in_for: aNobii and Weibo
  converter: snap-temporal
  folder: collegemsg
  files:
    CollegeMsg.txt.gz:
      url: https://raw.githubusercontent.com/USFDataVisualization/Persistent-Homology-On-Time-Varying-Graphs/fb38be6585af192e481bab4efbae227d5b71ed23/data/CollegeMsg.txt.gz
      sha256: 50ae2d98ed3bad9ddb18dbd495a89e5e10cfb8f7e86932827db29fc41b41f9fa
  counts: {actors: 1899, links: 20296, events: 59835}

mathoverflow:
  title: MathOverflow
  credit: Paranjape, Benson & Leskovec 2017 (SNAP)
  licence: None stated
  studies: [links, closure]
  stands_in_for: aNobii and Weibo
  converter: snap-temporal
  folder: mathoverflow
  files:
    sx-mathoverflow.txt.gz:
      url: https://raw.githubusercontent.com/USFDataVisualization/Persistent-Homology-On-Time-Varying-Graphs/fb38be6585af192e481bab4efbae227d5b71ed23/data/sx-mathoverflow.txt.gz
      sha256: cdc635fda76dab06ab02ca242563fa333bb83d096571342ef0326d85ff0c04da
  counts: {actors: 24818, links: 227991, events: 506550}

enron-events:
  title: Enron mail, the benchmark's extract
  credit: Poursafaei et al. 2022
  licence: None stated
  studies: [interactions]
  converter: enron-events
  folder: enron-events
  files:
    ml_enron.csv:
      url: https://raw.githubusercontent.com/evaasun/STG/5ab3729207e1906b9dbdf853cf4b431a23ab4460/processed_data/enron/ml_enron.csv
      sha256: 83777a7449e31ab486bb64242180a04beda61c23798b2fc1f6deea530fbd2cef
  counts: {actors: 184, links: 3007, events: 125235}

wikipedia-edits:
  title: Wikipedia editors and pages
  credit: Kumar, Zhang & Leskovec 2019
  licence: None stated
  studies: [interactions, links]
  converter: wikipedia-edits
  folder: wikipedia-edits
  files:
    ml_wikipedia.txt:
      url: https://raw.githubusercontent.com/marwane-alilou/TemporalMotif-CTDG/bedcf8dc5c4dfdc0b96e78f8fcb49bb473f6d25c/Datasets/ml_wikipedia.txt
      sha256: 53754d231cd9ecf7012b924ec9d6d85b1d1d9f1d93f2955aa8f58f67ca864b8f
  counts: {actors: 9227, links: 18257, events: 157474}

social-evolution:
  title: Calls and friendships in a student residence
  credit: Madan et al. 2012; the goldfish package
  licence: GPL-3
  studies: [mechanisms, interactions, links]
  converter: social-evolution
  folder: social-evolution
  files:
    Social_Evolution.RData:
      url: https://raw.githubusercontent.com/stocnet/goldfish/a53fa5390fa0cb879eda640441c53c0b06ba7391/data/Social_Evolution.RData
      sha256: f442cdceb26b90bfa32616d76a4297c7ea8f8317ccc6caa2efcaec11a1466820
  counts: {actors: 84, links: 84, events: 439}

lastfm-artists:
  title: Last.fm users and artists
  credit: Cantador, Brusilovsky & Kuflik 2011 (HetRec)
  licence: For non-commercial use
  studies: [links]
  converter: lastfm-artists
  folder: lastfm
  files:
    user_friends.dat:
      url: https://raw.githubusercontent.com/Yaliang/last.fm-recommender/011da503e2553ab3d9a9979037cc3371fc178102/hetrec2011-lastfm-2k/user_friends.dat
      sha256: 5c6e9f9e1fb544a1dd2144fa861d5c5fcf26ec8e3fd3cac759a520677f9291b9
    user_artists.dat:
      url: https://raw.githubusercontent.com/Yaliang/last.fm-recommender/011da503e2553ab3d9a9979037cc3371fc178102/hetrec2011-lastfm-2k/user_artists.dat
      sha256: edbb24b56424eadec8fbe60f05037749360ea4bef7e51821ca96fb4b1c5b38dc
  counts: {actors: 19524, links: 92834}

cora:
  title: Cora citations
  credit: Sen et al. 2008; Yang, Cohen & Salakhutdinov 2016
  licence: None stated
  studies: [behavior, links]
  converter: cora
  folder: cora
  files:
    net.txt:
      url: https://raw.githubusercontent.com/DeepGraphLearning/GMNN/e8a2232bca60b8b6a43e97a9c5d8121ed83780a1/semisupervised/data/cora/net.txt
      sha256: 7e9867feffd1ad0229ca7df73418e291d49f2af0b7584d1f6e614a8f53f99ffd
    feature.txt:
      url: https://raw.githubusercontent.com/DeepGraphLearning/GMNN/e8a2232bca60b8b6a43e97a9c5d8121ed83780a1/semisupervised/data/cora/feature.txt
      sha256: edfda2b8e8105bfe89bb5585baaa8f7d11f2d373221b3db547b20fb412f43dd1
    label.txt:
      url: https://raw.githubusercontent.com/DeepGraphLearning/GMNN/e8a2232bca60b8b6a43e97a9c5d8121ed83780a1/semisupervised/data/cora/label.txt
      sha256: 7084092927f1a2831ebb03285de660c07364ce0ea49bc13ffe18fc580cc6cfda
  counts: {actors: 2708, links: 5278, labels: 7, items: 49216}

chameleon:
  title: Wikipedia pages on chameleons
  credit: Platonov et al. 2023
  licence: MIT
  studies: [behavior]
  converter: npz-words
  folder: chameleon
  files:
    chameleon_filtered.npz:
      url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/chameleon_filtered.npz
      sha256: bf46f07e1fb5249280447e5fe3100f3e82fc4b93ad1e13ffcfdec924b6ac0bb5
  counts: {actors: 890, links: 8854, labels: 5, items: 9903}

tolokers:
  title: Toloka crowd workers
  credit: Platonov et al. 2023
  licence: MIT
  studies: [behavior]
  converter: npz-attributes
  folder: tolokers
  files:
    tolokers.npz:
      url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/tolokers.npz
      sha256: dacf3ac94cec53d03cd2adb5255c08b33dee1656c33ca8164a464bd9450a1667
  counts: {actors: 11758, links: 519000, labels: 2}

twitch-de:
  title: German Twitch streamers and mature content
  credit: Rozemberczki, Allen & Sarkar 2021
  licence: None stated
  studies: [behavior]
  converter: twitch-mature
  folder: twitch-de
  files:
    musae_DE_edges.csv:
      url: https://raw.githubusercontent.com/CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/twitch/DE/musae_DE_edges.csv
      sha256: 54feaf3e3e70a485fe07f8611e4d2677841b97f77b8358204bcf4a48cc884d86
    musae_DE_features.json:
      url: https://raw.githubusercontent.com/CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/twitch/DE/musae_DE_features.json
      sha256: 7b39c42570f05cd46017c765df8d8a1bc03f19787c3eb0f9684f50a52476ae3a
    musae_DE_target.csv:
      url: https://raw.githubusercontent.com/CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/twitch/DE/musae_DE_target.csv
      sha256: 2188f58a093bb9db363d3eaf7c3a52c2adc8ff6b23cbcb4f53875f87061c0321
  counts: {actors: 9498, links: 153138, labels: 2, items: 193132}

twitch-de-partner:
  title: German Twitch streamers and partnership
  credit: Rozemberczki, Allen & Sarkar 2021
  licence: None stated
  studies: [behavior]
  converter: twitch-partner
  folder: twitch-de
  files:
    musae_DE_edges.csv:
      url: https://raw.githubusercontent.com/CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/twitch/DE/musae_DE_edges.csv
      sha256: 54feaf3e3e70a485fe07f8611e4d2677841b97f77b8358204bcf4a48cc884d86
    musae_DE_features.json:
      url: https://raw.githubusercontent.com/CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/twitch/DE/musae_DE_features.json
      sha256: 7b39c42570f05cd46017c765df8d8a1bc03f19787c3eb0f9684f50a52476ae3a
    musae_DE_target.csv:
      url: https://raw.githubusercontent.com/CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/twitch/DE/musae_DE_target.csv
      sha256: 2188f58a093bb9db363d3eaf7c3a52c2adc8ff6b23cbcb4f53875f87061c0321
  counts: {actors: 9498, links: 153138, labels: 2, items: 193132}

usair:
  title: Flights between US airports
  credit: Collected by Zhang & Chen 2018
  licence: None stated
  studies: [links]
  converter: matrix
  folder: static-links
  files:
    USAir.mat:
      url: https://raw.githubusercontent.com/DaDaCheng/WalkPooling/df01cfc293e429d09ad51f83bc831f3ca9ff098c/data/USAir.mat
      sha256: 6b48a37e2bb398234e5383787c30dca087de704366a2b7b05d64cc2f53210e0b
  counts: {actors: 332, links: 2126}

netscience:
  title: Coauthors in network science
  credit: Collected by Zhang & Chen 2018
  licence: None stated
  studies: [links]
  converter: matrix
  folder: static-links
  files:
    NS.mat:
      url: https://raw.githubusercontent.com/DaDaCheng/WalkPooling/df01cfc293e429d09ad51f83bc831f3ca9ff098c/data/NS.mat
      sha256: c69258a674e13115e34ec11343c92f352bcec635baf3fe40f0adf6e8a5037019
  counts: {actors: 1589, links: 2742}

political-blogs:
  title: Political blogs
  credit: Collected by Zhang & Chen 2018
  licence: None stated
  studies: [links]
  converter: matrix
  folder: static-links
  files:
    PB.mat:
      url: https://raw.githubusercontent.com/DaDaCheng/WalkPooling/df01cfc293e429d09ad51f83bc831f3ca9ff098c/data/PB.mat
      sha256: c0eca0a3b5bac0ecd46491c2a1e080ec22e445d28f9975bc776dc07b3d672d88
  counts: {actors: 1222, links: 16714}

celegans:
  title: Neurons of C. elegans
  credit: Collected by Zhang & Chen 2018
  licence: None stated
  studies: [links]
  converter: matrix
  folder: static-links
  files:
    Celegans.mat:
      url: https://raw.githubusercontent.com/DaDaCheng/WalkPooling/df01cfc293e429d09ad51f83bc831f3ca9ff098c/data/Celegans.mat
      sha256: 450bb6f3ca833a65f53ee59103945ef87da70de2c6d262b1a760b9eefce287d6
  counts: {actors: 297, links: 2148}

power-grid:
  title: The power grid of the western US
  credit: Collected by Zhang & Chen 2018
  licence: None stated
  studies: [links]
  converter: matrix
  folder: static-links
  files:
    Power.mat:
      url: https://raw.githubusercontent.com/DaDaCheng/WalkPooling/df01cfc293e429d09ad51f83bc831f3ca9ff098c/data/Power.mat
      sha256: 87d7b9d5449b6a18fad4fdd662efd33be84c805ea66692f9e2e0791569c5a478
  counts: {actors: 4941, links: 6594}
