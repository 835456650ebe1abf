# Comments that are not in English, to measure the language check on. The keys are sources.yml's.
# A file without an address is in the ZIP file that `says` names.

ar:
  credit: Ousidhoum, Lin, Zhang, Song and Yeung 2019
  licence: MIT
  licence_checked: true
  says: Tweets, in https://raw.githubusercontent.com/HKUST-KnowComp/MLMA_hate_speech/479836984aebfbd8a0270ca92018980f745e4c44/hate_speech_mlma.zip
  path: languages/ar/mlma_ar_dataset.csv
  md5: 654de5a5eb3507acf63369cd5cab305f
  text: tweet
  labels: {}

de:
  credit: Goldzycher, Röttger and Schneider 2024
  licence: CC BY 4.0
  licence_checked: true
  says: Sentences written to fool classifiers.
  path: languages/de/gahd_gahd.csv
  url: https://raw.githubusercontent.com/jagol/gahd/2a4e919d5208d99a885824c63583d898d02ca1a1/gahd.csv
  md5: 8b7ba3367b2daeaf3fc60e320ca7cd13
  text: text
  labels: {}

es:
  credit: Plaza-del-Arco, Montejo-Ráez, Ureña-López and Martín-Valdivia 2021
  licence: Apache-2.0
  licence_checked: false
  says: Comments.
  path: languages/es/offendes_test_set.tsv
  url: https://raw.githubusercontent.com/fmplaza/OffendES/3a15cde85f5aeb920da36737daa79982a6e8b88d/split_MeOffendES/test_set.tsv
  md5: b1e0538942e70f70b818458de2a31af8
  text: comment
  labels: {}

fr:
  credit: Ousidhoum, Lin, Zhang, Song and Yeung 2019
  licence: MIT
  licence_checked: true
  says: Tweets, in https://raw.githubusercontent.com/HKUST-KnowComp/MLMA_hate_speech/479836984aebfbd8a0270ca92018980f745e4c44/hate_speech_mlma.zip
  path: languages/fr/mlma_fr_dataset.csv
  md5: d6ea3b43e6b6c19243fae367397ffdd0
  text: tweet
  labels: {}

hi:
  credit: Arora et al. (Tattle) 2023
  licence: CC BY 4.0
  licence_checked: true
  says: Tweets, many in Latin letters.
  path: languages/hi/uli_test_hi_l1.csv
  url: https://raw.githubusercontent.com/tattle-made/uli_dataset/4031ff80e4a0852ba6c982b4833b28909be01f52/testing/test_hi_l1.csv
  md5: 81727ac3c9726c23b3697e255272a2d6
  text: text
  labels: {}

ja:
  credit: Kobayashi et al. (inspection-ai) 2023
  licence: Apache-2.0
  licence_checked: true
  says: Comments.
  path: languages/ja/inspectionai_subset.csv
  url: https://raw.githubusercontent.com/inspection-ai/japanese-toxic-dataset/e26fbd26b26e831f56e529c05a3f4f6cc5b697b0/data/subset.csv
  md5: f36c683a169775dd5e0800a47ba84f0c
  text: text
  labels: {}

ko:
  credit: Moon, Cho and Lee 2020
  licence: CC BY-SA 4.0
  licence_checked: true
  says: Comments.
  path: languages/ko/beep_dev.tsv
  url: https://raw.githubusercontent.com/kocohub/korean-hate-speech/f8d05dce2b22007bb149e5139c0060c68ad8f94b/labeled/dev.tsv
  md5: 576341686b8bcc58f033e09b258fc88d
  text: comments
  labels: {}

pt:
  credit: Leite, Silva, Bontcheva and Scarton 2020
  licence: CC BY-SA 4.0
  licence_checked: true
  says: Tweets.
  path: languages/pt/toldbr_ToLD-BR.csv
  url: https://raw.githubusercontent.com/JAugusto97/ToLD-Br/7804082d06a42b791c456b37a8a80ed9b731198c/ToLD-BR.csv
  md5: 2358afe5c07178fa2ede723ad4bcc314
  text: text
  labels: {}

ro:
  credit: ReaderBench (Paraschiv et al.) 2023
  licence: Apache-2.0
  licence_checked: true
  says: Comments.
  path: languages/ro/rooffense_test.csv
  url: https://raw.githubusercontent.com/readerbench/ro-offense-sequences/e5498391aaa5365b8819a9953ff88db112a38cef/test.csv
  md5: 7da05e1278730ef48166587556de08c9
  text: text
  labels: {}

tr:
  credit: Çöltekin 2020
  licence: CC BY 2.0
  licence_checked: false
  says: Tweets.
  path: languages/tr/offenseval2020_test.tsv
  url: https://raw.githubusercontent.com/shaoncsecu/JAK-OffensEval/3ec8cc38dc930184cd7177afc5c041d28984cd48/data/test_data/turkish/test.tsv
  md5: d990f5d66ecd3b3a349dfb0cdaa444a3
  text: tweet
  labels: {}

vi:
  credit: Hoang, Luu, Tran, Nguyen and Nguyen 2023
  licence: MIT
  licence_checked: true
  says: Comments.
  path: languages/vi/vihos_test.csv
  url: https://raw.githubusercontent.com/phusroyal/ViHOS/fe31c4b304650d62bb0cb668e2fb2060fc6f98fd/data/Test_data/test.csv
  md5: afdfce50968a646246e7a02f72cb0d19
  text: content
  labels: {}

zh:
  credit: Deng, Zhou, Sun, Mi and Huang 2022
  licence: Apache-2.0
  licence_checked: true
  says: Comments.
  path: languages/zh/cold_test.csv
  url: https://raw.githubusercontent.com/thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset/test.csv
  md5: f22d4cfcc065baa0557e7d0f45d0b0f2
  text: TEXT
  labels: {}
