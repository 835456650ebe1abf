title: Toxic span detection with GPT-2 augmentation
description: >-
  Trains a spaCy pipeline that marks the words that make a comment offensive. Start with
  `spacy project run all`, or with `spacy project run demo` for a trial of a few minutes.

workflows:
  all: [get-assets, convert, prepare, train, choose-threshold, evaluate, measure, package]
  # These rebuild the pipelines in spacy_gaosd/weights, and take many hours.
  teacher: [get-assets, convert, prepare, get-earlier, train-teacher]
  ready-made: [get-assets, convert, prepare, get-earlier, train-teacher, distil, measure-ready-made]
  shipped: [get-assets, convert, prepare, get-earlier, train-teacher, distil, measure-ready-made,
            ship, measure-shipped, prepare-languages, check-server]
  multilingual: [get-assets, convert, prepare, prepare-languages, get-earlier, train-teacher,
                 train-multilingual, ship-multilingual, measure-languages]
  # These check our figures, and the papers'.
  side-by-side: [get-assets, convert, prepare, compare]
  experiments: [get-assets, convert, prepare, check-reward, run-experiments, tabulate]
  detector: [get-assets, convert, prepare-detector, train-detector, evaluate-detector, tabulate]
  reproduce: [get-assets, convert, prepare, run-systems, tabulate, analyse]

# Set one as in `spacy project run all . --vars.seed 7`. docs/training/workflow.md explains each.
vars:
  profile: auto  # A file in configs/profiles. "auto" chooses by whether there is a CUDA GPU.
  data: sites  # A file in configs/data. "semeval" is the papers' setting.
  seed: 0
  limit: 0  # For a trial, use only so many posts of each corpus. 0 is all.
  version: 0.1.0  # Of the pipeline's wheel.
  encoder: ""  # This and the next two are used in place of the profile's.
  generator: ""
  reward: ""
  # A full Jigsaw or Civil Comments CSV to train on as well, and the most rows to take of it.
  comments: ""
  max_comments: 100000
  teacher: training/teacher/mix.json  # results/teacher/mix.json has ours, with its labels.
  generated: corpus/added  # More posts for the shipped pipelines to learn from. It starts empty.
  # For the experiments and the benchmarks. docs/research/experiments.md explains these.
  systems: ""
  sizes: ""
  results: results
  vectors: ""
  tags: ""
  analysed: ""
  server_python: ""

directories: [assets, corpus, corpus/generated, corpus/added, training, metrics, packages]

# A var that may hold a path goes in double quotes, as an argument of its own: only that form
# survives spaces, apostrophes and Windows. A step with no outputs always runs.
commands:
  - name: demo
    help: Run the whole loop on 180 model-written comments, with no data download
    script:
      - python -m spacy_gaosd convert corpus/demo/train.csv corpus/demo/train.spacy
      - python -m spacy_gaosd convert corpus/demo/dev.csv corpus/demo/dev.spacy
      - python -m spacy_gaosd convert corpus/demo/test.csv corpus/demo/test.spacy
      - python -m spacy_gaosd train configs/tagger.cfg --profile demo --output training/demo
        --encoder "${vars.encoder}" --generator "${vars.generator}" --system.seed ${vars.seed}
        --paths.train corpus/demo/train.spacy --paths.dev corpus/demo/dev.spacy
        --paths.test corpus/demo/test.spacy
      - python -m spacy_gaosd threshold training/demo/model-trained corpus/demo/dev.spacy
        training/demo/model-best
      - python -m spacy evaluate training/demo/model-best corpus/demo/test.spacy
        --spans-key toxic_char --output metrics/demo.json
      - python -m spacy package training/demo/model-best training/demo --name toxic_spans_demo
        --version 0.0.0 --build none --force
      - python -m build training/demo/en_toxic_spans_demo-0.0.0 --outdir training/demo
        --no-isolation --quiet
      - python corpus/demo/notice.py
    outputs: [training/demo/model-best, metrics/demo.json]
    no_skip: true  # A finished run is still not trained again.

  # The steps of `all`.
  - name: get-assets
    help: Download the data, or copy it from the folder that GAOSD_DATA names, and verify it
    script: [python -m spacy_gaosd assets]

  - name: convert
    help: Make spaCy corpora, and set posts aside for choosing the threshold
    script:
      - python -m spacy_gaosd assets --check
      - python -m spacy_gaosd convert assets/tsd_train.csv corpus/train.spacy --limit ${vars.limit}
      - python -m spacy_gaosd convert assets/tsd_trial.csv corpus/dev.spacy --limit ${vars.limit}
      - python -m spacy_gaosd convert assets/tsd_test.csv corpus/test.spacy --limit ${vars.limit}
      - python -m spacy_gaosd hold-out corpus/train.spacy corpus/dev.spacy assets
        corpus/held-out.spacy --seed ${vars.seed}
    deps: [assets]
    outputs: [corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy, corpus/held-out.spacy]

  - name: prepare
    help: Make the corpora of the other sites' comments, and those to measure on
    script:
      - python -m spacy_gaosd prepare assets corpus --comments "${vars.comments}"
        --max-comments ${vars.max_comments} --limit ${vars.limit}
      - python -m spacy_gaosd gather --limit ${vars.limit}
    deps:
      [assets, configs/sources.yml, corpus/held-out.spacy, spacy_gaosd/training/data/sentences,
       spacy_gaosd/moderation/sentences/groups.csv]
    outputs:
      [corpus/extra, corpus/sites, corpus/comments-dev.spacy, corpus/comments-test.spacy,
       corpus/rated-test.spacy, corpus/templates-test.spacy]

  - name: train
    help: Train the tagger and the generator in the dual loop, or resume doing so
    script:
      - python -m spacy_gaosd train configs/tagger.cfg --profile ${vars.profile} --data ${vars.data}
        --encoder "${vars.encoder}" --generator "${vars.generator}" --system.seed ${vars.seed}
        --reward "${vars.reward}" --assets assets
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.held_out corpus/held-out.spacy --paths.test corpus/test.spacy
    deps:
      [configs, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy, corpus/held-out.spacy,
       corpus/extra, corpus/sites]
    outputs: [training/model-trained, training/history.json]

  - name: choose-threshold
    help: Calibrate the score, and choose the span threshold, on held-out data
    script:
      - python -m spacy_gaosd threshold training/model-trained corpus/held-out.spacy
        training/model-best --comments corpus/sites/comments-dev.spacy
        --scores metrics/threshold.json
    deps: [training/model-trained, corpus/held-out.spacy, corpus/sites/comments-dev.spacy]
    outputs: [training/model-best, metrics/threshold.json]

  - name: evaluate
    help: Score the pipeline on the test set
    script:
      - python -m spacy evaluate training/model-best corpus/test.spacy --spans-key toxic_char
        --output metrics/test.json --code spacy_gaosd/models/use_gpu.py
    deps: [training/model-best, corpus/test.spacy]
    outputs: [metrics/test.json]

  - name: measure
    help: Measure the pipeline on clean comments, identity terms, disguises and span types
    script: [python -m spacy_gaosd measure training/model-best corpus metrics/traffic.json]
    deps: [training/model-best, corpus/comments-test.spacy, corpus/rated-test.spacy,
           corpus/templates-test.spacy]
    outputs: [metrics/traffic.json]

  - name: package
    help: Build the pipeline's wheel, and that of spacy-gaosd, which it needs
    script:
      - python -m spacy package training/model-best packages --name toxic_spans
        --version ${vars.version} --build none --force
      # Without --wheel, each wheel is built from a fresh sdist, so no stale file gets in.
      - python -m build packages/en_toxic_spans-${vars.version} --outdir packages
        --no-isolation --quiet
      - python -m build . --outdir packages --no-isolation --quiet
    deps: [training/model-best, spacy_gaosd, setup.cfg]
    outputs: [packages]

  - name: quantize
    help: Make the int8 form of the pipeline that `all` trained, and score it
    script:
      - python -m spacy_gaosd quantize training/model-best training/model-int8
      - python -m spacy evaluate training/model-int8 corpus/test.spacy --spans-key toxic_char
        --output metrics/test-int8.json
    deps: [training/model-best, corpus/test.spacy]
    outputs: [training/model-int8, metrics/test-int8.json]

  # The steps that rebuild the shipped pipelines.
  - name: get-earlier
    help: Take from git the last shipped pipeline that learnt from no teacher
    script:
      - git archive --output training/earlier.zip 1cecde4:spacy_gaosd/accurate
      - python -m zipfile --extract training/earlier.zip training/teacher/earlier

  - name: train-teacher
    help: Train a base-size encoder with a head for each source, and mix it with two other models
    script:
      - python -m spacy_gaosd train configs/tagger.cfg --profile teacher --data heads
        --output training/teacher --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.held_out corpus/held-out.spacy --paths.test corpus/test.spacy --assets assets
      - python -m spacy_gaosd quantize training/teacher/model-trained training/teacher/model-int8
      - python -m spacy_gaosd fit-teacher training/teacher/model-int8 --earlier training/teacher/earlier
    deps: [corpus/sites, configs/profiles/teacher.cfg, configs/data/heads.cfg, configs/mix.yml]
    outputs: [training/teacher/model-int8, training/teacher/mix.json]

  - name: distil
    help: Train the fast shipped pipeline to copy the teacher, and calibrate it
    script:
      - python -m spacy_gaosd distil "${vars.teacher}" corpus/sites/train
        training/model-distilled --written corpus/sites/written.spacy
        --off-limits corpus/sites/off-limits.spacy --sources configs/sources.yml
        --generated "${vars.generated}" --seed ${vars.seed} --most-posts 200000 --swapped 100000
        --vectors sentence-transformers/all-MiniLM-L6-v2 --epochs 3
      - python -m spacy_gaosd threshold training/model-distilled corpus/held-out.spacy
        spacy_gaosd/weights/fast --comments corpus/sites/comments-dev.spacy --max-marked 0.04
        --perspective assets/english/perspective/wikipedia_2k_scores.csv --kinds corpus/sites/written.spacy
        --kinds corpus/sites/train/comments.spacy --scores metrics/threshold-ready-made.json
    deps: ["${vars.teacher}", corpus/sites, "${vars.generated}", corpus/held-out.spacy]
    outputs: [spacy_gaosd/weights/fast, metrics/threshold-ready-made.json]

  - name: ship
    help: Train the accurate shipped pipeline to copy the teacher, quantize it and calibrate it
    script:
      - python -m spacy_gaosd distil "${vars.teacher}" corpus/sites/train
        training/model-student --written corpus/sites/written.spacy
        --off-limits corpus/sites/off-limits.spacy --sources configs/sources.yml
        --generated "${vars.generated}" --seed ${vars.seed} --most-posts 200000 --swapped 100000
        --encoder sentence-transformers/all-MiniLM-L6-v2 --epochs 2
      - python -m spacy_gaosd distil "${vars.teacher}" corpus/sites/train training/model-refined
        --written corpus/sites/written.spacy --off-limits corpus/sites/off-limits.spacy
        --sources configs/sources.yml --start training/model-student --seed ${vars.seed}
        --most-posts 40000 --swapped 0 --epochs 1
      - python -m spacy_gaosd quantize training/model-refined training/model-screened --screen fast
      - python -m spacy_gaosd threshold training/model-screened corpus/held-out.spacy
        spacy_gaosd/weights/accurate --comments corpus/sites/comments-dev.spacy --max-marked 0.04
        --perspective assets/english/perspective/wikipedia_2k_scores.csv --kinds corpus/sites/written.spacy
        --kinds corpus/sites/train/comments.spacy --scores metrics/threshold-shipped.json
    deps: ["${vars.teacher}", corpus/sites, "${vars.generated}", spacy_gaosd/weights/fast]
    outputs: [spacy_gaosd/weights/accurate, metrics/threshold-shipped.json]

  - name: prepare-languages
    help: Make the corpora of comments in other languages
    script: [python -m spacy_gaosd gather-languages]
    deps: [assets, configs/sources.yml, spacy_gaosd/training/data/sentences]
    outputs: [corpus/languages]

  - name: train-multilingual
    help: Train a multilingual encoder on the teacher's English labels, and on the other languages
    script:
      - python -m spacy_gaosd distil "${vars.teacher}" corpus/sites/train
        training/multilingual/model-trained --written corpus/sites/written.spacy
        --off-limits corpus/sites/off-limits.spacy --sources configs/sources.yml
        --foreign corpus/languages/train.spacy --most-posts 50000 --swapped 0 --epochs 2
        --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --seed ${vars.seed}
    deps: ["${vars.teacher}", corpus/sites, corpus/languages]
    outputs: [training/multilingual/model-trained]

  - name: ship-multilingual
    help: Trim and quantize it, fit it to its languages, and calibrate it
    script:
      - python -m spacy_gaosd quantize training/multilingual/model-trained
        training/multilingual/model-int8 --pieces 92000
        --texts corpus/languages/train.spacy --texts corpus/sites/train/ratings.spacy
        --blend sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
      - python -m spacy_gaosd fit-languages training/multilingual/model-int8 corpus/languages
        training/multilingual/model-fitted --also ar --also fr
      - python -m spacy_gaosd threshold training/multilingual/model-fitted
        corpus/languages/spans-dev.spacy spacy_gaosd/weights/multilingual
        --comments corpus/sites/comments-dev.spacy --scores metrics/threshold-multilingual.json
        --perspective assets/english/perspective/wikipedia_2k_scores.csv --max-marked 0.04
    deps: [training/multilingual/model-trained, corpus/languages, corpus/sites/comments-dev.spacy]
    outputs: [spacy_gaosd/weights/multilingual, metrics/threshold-multilingual.json]

  # The steps that measure them.
  - name: measure-ready-made
    help: Measure the fast shipped pipeline on the test sets
    script: [python -m spacy_gaosd measure fast corpus metrics/traffic-ready-made.json]

  - name: measure-shipped
    help: Measure the accurate shipped pipeline on the test sets
    script: [python -m spacy_gaosd measure accurate corpus metrics/traffic-shipped.json]

  - name: measure-languages
    help: Measure the multilingual shipped pipeline on each language's test rows
    script: [python -m spacy_gaosd measure-languages]

  - name: compare
    help: Score and time the shipped pipelines beside their rivals. Needs the rivals extra
    script: [python -m spacy_gaosd compare]

  - name: check-server
    help: Measure routing, masks, and agreement with Perspective's scores
    script: [python -m spacy_gaosd check-server --languages corpus/languages]

  - name: benchmark-corpus
    help: Measure the rule for long documents, and scan's speed and memory. Needs the rivals extra
    script: ['python -m spacy_gaosd benchmark-corpus --python "${vars.server_python}"']

  - name: benchmark-server
    help: Put the server under load on loopback, beside scan and Detoxify's model. Needs wrk
    script: ['python -m spacy_gaosd benchmark-server --python "${vars.server_python}"']

  - name: benchmark-adapt
    help: Simulate moderators' decisions on three sites, and measure what `adapt` learns from them
    script: [python -m spacy_gaosd benchmark-adapt]

  - name: benchmark
    help: Time the pipeline that `all` trained beside stock spancat and Hugging Face's
    script:
      - python -m spacy_gaosd benchmark training/model-best corpus metrics/speed.json
        --config configs/tagger.cfg --profile ${vars.profile}

  # The steps that check the papers. Each skips the runs that already have a result.
  - name: check-reward
    help: Check whether the half of the samples that a reward prefers beats a random half
    script:
      - python -m spacy_gaosd check-reward configs/experiments.yml --results "${vars.results}"
        --encoder "${vars.encoder}" --generator "${vars.generator}"

  - name: try-loop
    help: With the accurate pipeline as judge, compare GPT-2's samples with real sentences
    script:
      - python -m spacy_gaosd try-loop configs/tagger.cfg spacy_gaosd/weights/accurate
        --results "${vars.results}" --generator "${vars.generator}"

  - name: run-experiments
    help: Train and score each run of configs/experiments.yml
    script:
      - python -m spacy_gaosd experiment configs/experiments.yml --results "${vars.results}"
        --systems "${vars.systems}" --sizes "${vars.sizes}"
        --encoder "${vars.encoder}" --generator "${vars.generator}"

  - name: glove
    help: Make a spaCy pipeline of GloVe's vectors. First run `spacy project assets --extra`
    script:
      - python -m spacy_gaosd assets --extra --check
      - python -m zipfile --extract vectors/glove.6B.zip vectors
      - python -m spacy init vectors en vectors/glove.6B.300d.txt vectors/glove
    deps: [vectors/glove.6B.zip]
    outputs: [vectors/glove]

  - name: run-systems
    help: Train and score each of the papers' other systems
    script:
      - python -m spacy_gaosd experiment configs/reproduce.yml --results "${vars.results}"
        --systems "${vars.systems}" --sizes "${vars.sizes}" --encoder "${vars.encoder}"
        --vectors "${vars.vectors}" --tags "${vars.tags}"

  - name: tabulate
    help: Rewrite the docs' tables and plots from the results
    script:
      - python -m spacy_gaosd tabulate "${vars.results}"
        docs/research/experiments.md docs/research/detector.md docs/research/systems.md

  - name: analyse
    help: Study the toxic vocabulary, and a pipeline's decoding and errors
    script:
      - python -m spacy_gaosd analyse vocabulary corpus/train.spacy metrics/analysis
      - python -m spacy_gaosd analyse decoding corpus/dev.spacy metrics/analysis --model "${vars.analysed}"
      - python -m spacy_gaosd analyse errors corpus/dev.spacy metrics/analysis --model "${vars.analysed}"

  - name: prepare-detector
    help: Fine-tune a generator, and mix its posts half and half with people's
    script:
      - python -m spacy_gaosd prepare-detector configs/tagger.cfg corpus corpus/detector
        --profile ${vars.profile} --generator "${vars.generator}" --seed ${vars.seed}
    deps: [configs/profiles, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]
    outputs: [corpus/detector]

  - name: train-detector
    help: Train the component that tells generated posts from people's
    script:
      - python -m spacy train configs/detector.cfg --output training/detector
        --paths.train corpus/detector/train.spacy --paths.dev corpus/detector/dev.spacy
        --system.seed ${vars.seed}
    deps: [configs/detector.cfg, corpus/detector]
    outputs: [training/detector/model-best]

  - name: evaluate-detector
    help: Score the detector on test posts and as many generated ones
    script:
      - python -m spacy_gaosd evaluate-detector training/detector/model-best
        corpus/detector/test.spacy "${vars.results}/detector/seed${vars.seed}.json"

# configs/sources.yml lists the other sites' files, which are optional.
assets:
  - dest: assets/tsd_train.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_train.csv
    checksum: 5973ec67ffa7cba223bcfb618a4a136d
    description: "SemEval-2021 Task 5, train: 7,939 posts (CC0)"
  - dest: assets/tsd_trial.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_trial.csv
    checksum: 1de9c0631c1aba2b3f25ae97ad9d7e2c
    description: "SemEval-2021 Task 5, dev: 690 posts (CC0)"
  - dest: assets/tsd_test.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_test.csv
    checksum: e055fb79689e84c21529ae9c518481fe
    description: "SemEval-2021 Task 5, test: 2,000 posts (CC0)"
  - dest: assets/comments.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/data/comments.csv
    checksum: 385198e7d650796582c7348d4d2fa613
    description: "The texts that the raters saw (CC0)"
  - dest: assets/annotations.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/data/annotations.csv
    checksum: cbc794bb7473c18c3f8bafe9ac31cfd4
    description: "Which rater saw which comment (CC0)"
  - dest: assets/spans.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/data/spans.csv
    checksum: aa93d51a6e22531e294ccfcb6cc8c50f
    description: "Each rater's spans (CC0)"
  - dest: assets/civil_comments_validation_subsample.csv
    url: https://raw.githubusercontent.com/earldixon310-max/dynametrix/1cca21373220da912974b0d62b3d40b7a8b6d11e/case_studies/toxic_bert/civil_comments_validation_subsample.csv
    checksum: 83f9999953901ac603f3ad42d75529cb
    description: "Civil Comments: 5,000 comments of ordinary traffic (CC0)"
  - dest: assets/civil_comments.csv
    url: https://raw.githubusercontent.com/refuel-ai/autolabel/5bde959f6a36fcca9058cada52c55657ee58abbe/examples/civil_comments.csv
    checksum: 040cf2a6b1cf5979b396b3977240ac56
    description: "Civil Comments: 1,000 scored comments (CC0)"
  - dest: assets/en_sentence_templates.csv
    url: https://raw.githubusercontent.com/conversationai/unintended-ml-bias-analysis/9c7d91aaa53406a362354661a93e07956d95e59a/sentence_templates/en_sentence_templates.csv
    checksum: 5fcd86e6fe5589175f7febdb4c55ed22
    description: "Template sentences with identity terms (Apache-2.0)"
  # Only `spacy project assets --extra` gets this. Under assets/, `convert` would hash it each time.
  - dest: vectors/glove.6B.zip
    url: https://nlp.stanford.edu/data/glove.6B.zip
    checksum: 056ea991adb4740ac6bf1b6d9b50408b
    extra: true
    description: "Stanford's GloVe word vectors, for the papers' LSTM baselines"
