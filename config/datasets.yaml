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
      url: http://datasets.syr.edu/uploads/1283157931/Flickr-dataset.zip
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
  studies: [links, closure]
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
