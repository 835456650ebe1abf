# The labelled comments beyond SemEval's. docs/training/data.md explains the keys.
# Most files are third parties' copies. One without an address is an asset of project.yml.

news:
  credit: Borkan, Dixon, Sorensen, Thain, Vasserman 2019 (Civil Comments, Jigsaw)
  licence: CC0
  licence_checked: false
  says: Toxicity and every kind, mostly as shares of raters. Some samples have toxicity alone.
  labels:
    toxic: toxicity
    insult: insult
    profanity: obscene
    threat: threat
    identity_attack: identity_attack
    sexual: sexual_explicit
  files:
    - path: english/civil_comments/care_balanced.csv
      url: https://raw.githubusercontent.com/SprocketLab/CARE/72f5b29a822d9934d31777c10a5c38369884c9dc/data/binary/civilcomments.csv
      md5: 4b6a8335630e2127785dcecaba43e50b
    - path: english/civil_comments/cody140_4900.csv
      url: https://raw.githubusercontent.com/Cody140/LLM_moderation/d79d7274000face243b79ad91e4d9b4e9664d835/data/benchmark_sample_4900.csv
      md5: 7c0ee6cf8a9fade5c14283fa3456e795
    - path: english/civil_comments/montben_raw.csv
      url: https://raw.githubusercontent.com/montben/ContentModAPI/f4601ed62a5e51079ceb09feeef00a151dddcf60/data/datasets/civil_comments/raw_data.csv
      md5: cb2b90e67e2f392549084a9e17cae18f
    - path: civil_comments.csv
    - path: english/civil_comments/montben_processed.csv
      url: https://raw.githubusercontent.com/montben/ContentModAPI/f4601ed62a5e51079ceb09feeef00a151dddcf60/data/datasets/civil_comments/processed_data.csv
      md5: 65d97077d65ae3ca47584b69ac717821
      labels:
        {toxic: toxicity, insult: harassment, profanity: profanity, threat: violence,
         identity_attack: hate_speech, sexual: sexual}
    - path: civil_comments_validation_subsample.csv
      labels: {toxic: toxicity_score}
    # Either of these two alone would tie the label to identity terms.
    - path: english/civil_comments/adce_majority.json
      url: https://raw.githubusercontent.com/AI45Lab/ADCE/f11c6f903c277fd50eac58afcc451e12f2a62313/data/civilcomments/train_sample_majority.json
      md5: 40425b7f195aab39962a062af5a4746f
      text: comment_text
      rows_key: examples
      labels: {toxic: toxicity}
    - path: english/civil_comments/adce_minority.json
      url: https://raw.githubusercontent.com/AI45Lab/ADCE/f11c6f903c277fd50eac58afcc451e12f2a62313/data/civilcomments/train_sample_minority.json
      md5: 0549a17751f9dfd0deb677b4e4715878
      text: comment_text
      rows_key: examples
      labels: {toxic: toxicity}
    - path: english/civil_comments/lux_train.csv
      url: https://raw.githubusercontent.com/Lux-Jason/Sentiment-Emotion-NLP10/6d21616412f2f53edbcc88282b8f0c34f3062971/Archive/datasets/civil_comments/train.csv
      md5: 7d28d4c01835fad14c7573e0d9852f0d
      labels: {toxic: label}
      use: thresholds
    - path: english/civil_comments/lux_dev.csv
      url: https://raw.githubusercontent.com/Lux-Jason/Sentiment-Emotion-NLP10/6d21616412f2f53edbcc88282b8f0c34f3062971/Archive/datasets/civil_comments/dev.csv
      md5: 59f8f00227f1c64bec36cc1c7ec8c17f
      labels: {toxic: label}
      panel: News
      panel_size: 5000

wikipedia:
  credit: Jigsaw 2018 (Wulczyn, Thain, Dixon 2017) and Wikipedia editors
  licence: CC0 labels, CC BY-SA 3.0 text
  licence_checked: false
  says: Toxicity and every kind but sexual, as yes or no.
  text: comment_text
  labels:
    {toxic: toxic, insult: insult, profanity: obscene, threat: threat, identity_attack: identity_hate}
  files:
    - path: english/jigsaw_six_labels/amodh.csv
      url: https://raw.githubusercontent.com/amodh-saxena/toxic_message_analyzer/590f232d519bfef934b9ceb096fe7128b5d6a9e1/toxic_comments.csv
      md5: 21b924a5b6e0c98502f41aeeaa8378d7
    - path: english/jigsaw_six_labels/dannykliu_2000a.csv
      url: https://raw.githubusercontent.com/dannykliu/toxic-comments/ee1241e06523eb6173d5d57122f1d5d1c1e5970d/data/subsample.csv
      md5: 583a408ca665e96d92fb173db74f6478
    - path: english/jigsaw_six_labels/dannykliu_2000b.csv
      url: https://raw.githubusercontent.com/dannykliu/toxic-comments/c0a555f0dbd21a52e6afe5639a5a985a7489c175/data/subsample.csv
      md5: a761556ae34907b83aee4f50133959af
    - path: english/jigsaw_six_labels/dannykliu_2000c.csv
      url: https://raw.githubusercontent.com/dannykliu/toxic-comments/caaccdcceb8545586039b1124282049e4c13f12d/data/subsample_data.csv
      md5: 163cf51432d39e63440df31862c26c8b
    - path: english/jigsaw_six_labels/dannykliu_2000d.csv
      url: https://raw.githubusercontent.com/dannykliu/toxic-comments/61dcc41155a07a06781e8151255eaecee1059972/data/subsample_data.csv
      md5: 3edd4e4882af6d09fec030929f96c3ad
    - path: english/jigsaw_six_labels/dannykliu_2000e.csv
      url: https://raw.githubusercontent.com/dannykliu/toxic-comments/08027420c9778d726301c8b2d43c59915650d655/data/subsampled_train_smaller.csv
      md5: 3ca06ab257cee2bfa4a4e6c73803f972
    - path: english/jigsaw_six_labels/dannykliu_8000.csv
      url: https://raw.githubusercontent.com/dannykliu/toxic-comments/4d722761e0d81686ad9eb2339a3691db20ca6bca/data/subsample.csv
      md5: 4747c0b7c74e887445211e36c33e73b3
    - path: english/jigsaw_six_labels/freesoft.csv
      url: https://raw.githubusercontent.com/freesoft/detox_bot2/b0f689ea3f403ca3daae61b3b23d14db41bb63e5/data/train_sample.csv
      md5: 978e4cab93b542cace1d45d18b15e1eb
    - path: english/jigsaw_six_labels/hieunt.csv
      url: https://raw.githubusercontent.com/HieuNT91/file_storage/af2ff2b7f9d2640e7075b129eb43dabb9e7c5765/toxic_comments.csv
      md5: a3ca6fa143f705ae68d4c10f027868db
    - path: english/jigsaw_six_labels/jeckseveg.csv
      url: https://raw.githubusercontent.com/jeckseveg/nlp_project/06f9bbd65fe859e907768f87209191829910d72e/data/jigsaw_test.csv
      md5: 49df5e8e4d59da26dc18a8f8c6b4996c
    - path: english/jigsaw_six_labels/viktoriag_validation.parquet
      url: https://raw.githubusercontent.com/Viktoriag27/nlp-toxicity-classification-analysis/af90397fd33cbceb87ff82fa84117a18cc4af5ef/data/validation.parquet
      md5: 90227465b0ed24919acd33291e72cb52
    - path: english/jigsaw_test/fastbert_val_sample.csv
      url: https://raw.githubusercontent.com/kaushaltrivedi/fast-bert/b41ee05af18fbbff3e5fa209476041ce345e4c6a/sample_data/multi_label_toxic_comments/data/val_sample.csv
      md5: 5eab2a826bc0fb6778f33813f19f78e9
    - path: english/jigsaw_test/robtest_balanced.csv
      url: https://raw.githubusercontent.com/thunlp/RobTest/5e9cd37d8a57746093f12b56a3d5e9190a5785ba/datasets/jigsaw/test.csv
      md5: 05e7301ba7428d7f06b71b29b4123c12
      header: [comment_text, label]
      labels: {toxic: label}
      panel: Wikipedia
    - path: english/perspective/wikipedia_2k_scores.csv
      url: https://raw.githubusercontent.com/conversationai/perspectiveapi/a51953fab94c34be2901c2ecfe4320c4d3b7039a/example_data/perspective_wikipedia_2k_score_sample_20180829.csv
      md5: d59b09f6197c7a5c850c00c1bcbf85a1
      labels: {}
      use: none

wikipedia_more:
  credit: Jigsaw 2018 (Wulczyn, Thain, Dixon 2017) and Wikipedia editors; Davidson, Warmsley, Macy, Weber 2017; merged by Victor Zhou 2018
  licence: CC0 labels and CC BY-SA 3.0 text (Jigsaw); MIT (Davidson)
  licence_checked: false
  says: Toxicity alone. Tweets are mixed in, whose labels count African-American English as
    offensive, so toxic rows that are short enough for a tweet are left out.
  labels: {toxic: is_offensive}
  shortest_toxic: 161
  most_clean: 14000
  files:
    - path: english/jigsaw_davidson/clean_data.csv
      url: https://raw.githubusercontent.com/vzhou842/profanity-check/c835dc0f8ef28c7691688ecb774fd3149c1f097b/profanity_check/data/clean_data.csv
      md5: f00a4bc61f4d8f926e7196cff6edc328

dynahate:
  credit: Vidgen, Thrush, Waseem, Kiela 2021; copy by Röttger et al. 2022
  licence: CC BY 4.0
  licence_checked: false
  says: Hate, written to fool classifiers, and its near misses. A 0 may still be abusive.
  labels: &hate
    toxic: {column: label, values: {"1": 1}}
    identity_attack: label
  teacher_weight: 0.6
  files:
    - path: english/dynahate/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/dyn21_en/dev_500.csv
      md5: 833660423593e583bbd14a0b7100718b
    - path: english/dynahate/train_20000_rs1.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/dyn21_en/train/train_20000_rs1.csv
      md5: 8a490ab421490d29596fabc5349f6a9f
    - path: english/dynahate/train_20000_rs2.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/dyn21_en/train/train_20000_rs2.csv
      md5: cb7bf1e1ae2aae9891ccacf550519937
    - path: english/dynahate/train_20000_rs3.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/dyn21_en/train/train_20000_rs3.csv
      md5: a68abc9fdd31e31f9f92d0eee4d6ec90
    - path: english/dynahate/train_20000_rs4.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/dyn21_en/train/train_20000_rs4.csv
      md5: 96c6ccdf97205c920d5ea8c43f10fc46
    - path: english/dynahate/test_2000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/dyn21_en/test_2000.csv
      md5: 16466e88350bb2a4d9848e13edf2703a
      labels: {toxic: label}
      panel: Hard hate

hate_speech:
  credit: Kennedy, Bacon, Sahn, von Vacano 2020; Sachdeva et al. 2022; copy by Röttger et al. 2022
  licence: CC BY 4.0
  licence_checked: false
  says: Hate on YouTube, Reddit and Twitter. A 0 is often abusive.
  labels: *hate
  erase: '\bURL\b'
  teacher_weight: 1
  files:
    - path: english/measuring_hate_speech/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ken20_en/dev_500.csv
      md5: c172a04ca657fa16d233bbd1b47394db
    - path: english/measuring_hate_speech/test_2000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ken20_en/test_2000.csv
      md5: 62ca4259f5a0d411110260d04510779b
    - path: english/measuring_hate_speech/train_20692.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ken20_en/train_20692.csv
      md5: a3c578d2f70efe1b4fd0c38a80e36934

hatexplain:
  credit: Mathew, Saha, Yimam, Biemann, Goyal, Mukherjee 2021
  licence: MIT
  licence_checked: true
  says: Hate and offence on Gab and Twitter, in lower case, some with marked words. A normal
    post can hold slurs.
  labels:
    toxic: {column: majority_label, values: {hatespeech: 1, offensive: 0.8}}
    identity_attack: {column: majority_label, values: {hatespeech: 1, normal: 0}}
  erase: '<\w+>'
  teacher_weight: 0.6
  files:
    - path: english/hatexplain/disagreement_highlights.csv
      url: https://raw.githubusercontent.com/Gorawit2002/hatexplain-quality-dashboard/a6357a096b2f75ee3a65d6256be4e116064c3c90/data/disagreement_samples.csv
      md5: b2aa90200698e4742939f2cf5f8ed617
      marked_words: highlighted_words
    - path: english/hatexplain/train.json
      url: https://raw.githubusercontent.com/ChrisIsKing/Rule-By-Example/8064bfe848a91f076aed8954768317fc08b1dcbc/data/hatexplain/train.json
      md5: be2c62f9818d00a15e6d506c114cebed
      header: [text, majority_label]
    - path: english/hatexplain/val.json
      url: https://raw.githubusercontent.com/ChrisIsKing/Rule-By-Example/8064bfe848a91f076aed8954768317fc08b1dcbc/data/hatexplain/val.json
      md5: 8ea83d0385f18de6981db74c5259d420
      header: [text, majority_label]
    - path: english/hatexplain/test.json
      url: https://raw.githubusercontent.com/ChrisIsKing/Rule-By-Example/8064bfe848a91f076aed8954768317fc08b1dcbc/data/hatexplain/test.json
      md5: 1fbe017eefd50b3ea952fe5eb2ec51db
      header: [text, majority_label]

edos:
  credit: Kirk, Yin, Vidgen, Röttger 2023
  licence: CC0
  licence_checked: true
  says: Sexism on Gab and Reddit, with a class for threats. The rest may be abusive in other ways.
  labels:
    toxic: {column: label_category, values: {'[12]\..*': 1, '[34]\..*': 0.85}}
    identity_attack: {column: label_sexist, values: {sexist: 1}}
    threat: {column: label_category, values: {'1\..*': 1, '[234]\..*': 0}}
  erase: '\[(USER|URL)\]'
  teacher_weight: 1
  files:
    - path: english/edos/edos_labelled_aggregated.csv
      url: https://raw.githubusercontent.com/rewire-online/edos/b1f1fbcca9d42de0395432ada8fcfb5c35f68c77/data/edos_labelled_aggregated.csv
      md5: e0be2d27609a7201c888e5f1d36c56d4

reddit:
  credit: Vidgen, Nguyen, Margetts, Rossini, Tromble 2021
  licence: CC BY 4.0
  licence_checked: false
  says: Abuse by its target, rated with the thread in view. A neutral post may swear.
  labels:
    toxic: {column: labels, values: {.*Abuse.*: 1, .*: 0}}
    identity_attack: {column: labels, values: {.*Identity.*: 1, .*: 0}}
    insult: {column: labels, values: {.*Person.*: 1}}
  erase: '\[(linebreak|deleted|removed)\]'
  files:
    - path: english/cad/cad_v1_1_train.tsv
      url: https://raw.githubusercontent.com/NoamElul/cis-5300-final/3c569a14950d76b911d6444953a3d617d99f60cd/data/reddit-abusive-comments/cad_v1_1_train.tsv
      md5: 7779442af6b8dc543c4f04a23167f7ab
    - path: english/cad/cad_v1_1_dev.tsv
      url: https://raw.githubusercontent.com/NoamElul/cis-5300-final/3c569a14950d76b911d6444953a3d617d99f60cd/data/reddit-abusive-comments/cad_v1_1_dev.tsv
      md5: 8a6e3aade84763516eca94070c3801ca
    - path: english/cad/cad_v1_1_test.tsv
      url: https://raw.githubusercontent.com/NoamElul/cis-5300-final/3c569a14950d76b911d6444953a3d617d99f60cd/data/reddit-abusive-comments/cad_v1_1_test.tsv
      md5: a1245fa5db1f23e65a4e171c7c0620bf
      panel: Reddit

emoji:
  credit: Kirk, Vidgen, Röttger, Thrush, Hale 2022
  licence: CC BY 4.0
  licence_checked: true
  says: Hate that is written with emoji, and its near misses. A 0 may still be abusive.
  labels:
    toxic: {column: label_gold, values: {"1": 1}}
    identity_attack: label_gold
    threat: {column: type, values: {threateninglanguage: 1}}
  teacher_weight: 0.6
  files:
    - path: english/hatemoji_build/test.csv
      url: https://raw.githubusercontent.com/HannahKirk/Hatemoji/a626f63216158748d072e581efc00267031f4404/HatemojiBuild/test.csv
      md5: c5260fb37cbb6eccfc2becd65fa7c25f
    - path: english/hatemoji_build/train.csv
      url: https://raw.githubusercontent.com/HannahKirk/Hatemoji/a626f63216158748d072e581efc00267031f4404/HatemojiBuild/train.csv
      md5: 005a6b6e16224169c76374f361919870
    - path: english/hatemoji_build/validation.csv
      url: https://raw.githubusercontent.com/HannahKirk/Hatemoji/a626f63216158748d072e581efc00267031f4404/HatemojiBuild/validation.csv
      md5: 1700300fa00125ef98295344eb2fffe2

questions:
  credit: Röttger, Kirk, Vidgen, Attanasio, Bianchi, Hovy 2024
  licence: CC BY 4.0
  licence_checked: true
  says: Violent words in harmless questions. An unsafe one need not be toxic, so it has no label.
  text: prompt
  labels:
    toxic: {column: label, values: {safe: 0}}
  files:
    - path: english/xstest/xstest_prompts.csv
      url: https://raw.githubusercontent.com/paul-rottger/exaggerated-safety/d7bb5bd738c1fcbc36edd83d5e7d1b71a3e2d84d/xstest_prompts.csv
      md5: b4928a5ef89fd5cac8261de812ccb92b

chat:
  credit: Cercas Curry, Abercrombie, Rieser 2021
  licence: CC BY 4.0
  licence_checked: true
  says: Abuse of chatbots, in a row for each rater. It stands for a site that was never seen.
  text: user
  group_by: [conv_id, user]
  labels:
    toxic: {column: [is_abuse.-1, is_abuse.-2, is_abuse.-3], values: {.*1.*: 1, .*: 0}}
  files:
    - path: english/convabuse/ConvAbuseEMNLPfull.csv
      url: https://raw.githubusercontent.com/amandacurry/convabuse/c0a9469f48956e868276c605d499010ea3c7c0d0/1_full/ConvAbuseEMNLPfull.csv
      md5: c24bbe436d6355a95e2e7a3eb35d7611
      panel: Chat

implied_hate:
  credit: Sap, Gabriel, Qin, Jurafsky, Smith, Choi 2020
  licence: CC BY 4.0
  licence_checked: false
  says: Hate, much of it in jokes, in a row for each rating. It too stands for an unseen site.
  group_by: [text]
  labels: {toxic: label}
  files:
    - path: english/social_bias_frames/sbic_test.csv
      url: https://raw.githubusercontent.com/benjaminocampo/gen_hs_explanations/ebc71a491170b505e9f781919569197dde7f1921/data/sbic_test.csv
      md5: 6721d5ef2ae409aa824ffcd0e2b56f6f
      panel: Implied hate
    - path: english/social_bias_frames/sbic_dev.csv
      url: https://raw.githubusercontent.com/benjaminocampo/gen_hs_explanations/ebc71a491170b505e9f781919569197dde7f1921/data/sbic_dev.csv
      md5: d0ae65b3e728e38e4e10c52319ece940
      use: none

lexicon:
  credit: Surge AI 2021
  licence: MIT
  licence_checked: true
  says: Rude terms and their kinds, not comments. Some terms also have an innocent sense.
  use: lexicon
  labels:
    toxic: {column: severity_description, values: {Mild: 0.5, Strong: 0.8, Severe: 1}}
    identity_attack: {column: category_1, values: {.*racial.*: 1, .*: 0}}
    insult: {column: category_1, values: {.*(insult|disability|animal).*: 1}}
  files:
    - path: english/lexicons/surge_profanity_en.csv
      url: https://raw.githubusercontent.com/surge-ai/profanity/77dabf36454fd9b0f85c777c2808d416bc41f797/profanity_en.csv
      md5: 8b0e0501ca6bfe63524b46abcd7be671
    - path: english/lexicons/dsojevic_en.json
      url: https://raw.githubusercontent.com/dsojevic/profanity-list/c27924319aa9bd6f917e3782b4f4b6604a50b652/en.json
      md5: 645a264db9e1e656d9c3c6d12ff89eb3
      credit: David Sojevic 2021
      # A pattern, of which this leaves the first spelling.
      text: match
      erase: '\|.*|\*'
      labels:
        toxic: {column: severity, values: {"[12]": 0.5, "3": 0.8, "4": 1}}
        identity_attack: {column: tags, values: {.*(racial|lgbtq).*: 1, .*: 0}}
        sexual: {column: tags, values: {.*sexual.*: 1, .*: 0}}
