title: Toxic span detection with GPT-2 augmentation
description: >-
  Trains a spaCy pipeline that marks the words that make a comment offensive, on the
  SemEval-2021 toxic spans data and on posts that GPT-2 learns to write.

# Override with, for example: spacy project run all . --vars.seed 7
vars:
  # A file in configs/profiles. "auto" is paper with a CUDA GPU. Without one it is judged, or cpu
  # for other data than sites.
  profile: auto
  # A file in configs/data. "semeval" is the papers' setting, with no clean comments.
  data: sites
  # A reward in place of the profile's, such as spacy-gaosd.PerSampleReward.v1.
  reward: ""
  # A full Jigsaw or Civil Comments CSV to train on as well, and the most rows to take of it.
  comments: ""
  max_comments: 100000
  seed: 0
  # Hugging Face names or folders, to use in place of the profile's models.
  encoder: ""
  generator: ""
  # Use only the first posts of each split, for a trial. 0 is all of them.
  limit: 0
  # The generated posts that the shipped pipelines learn from. "" is none.
  generated: corpus/generated
  # Of the pipeline's wheel, in three parts.
  version: 0.1.0
  # Of the experiments, run only these, with commas between. "" is all.
  systems: ""
  sizes: ""
  # For `reproduce`: the spaCy pipelines to take word vectors and parts of speech from, in place
  # of en_core_web_md, and the pipeline to analyse. "" is the shipped one.
  vectors: ""
  tags: ""
  analysed: ""
  # A run that has its file here is skipped. Name another folder to repeat the runs.
  results: results
  # For `benchmark-server` and `benchmark-corpus`: the Python to run, such as a light install's. "" is this one.
  server_python: ""

directories: [assets, corpus, corpus/generated, training, metrics, packages]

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
  - dest: assets/gn.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/context_toxicity/5df49c294e6a41f0ba351e65fda7c315aa4cc168/data/CAT_LARGE/gn.csv
    checksum: 051ee63b3d19cd005cf76ae3b553315d
    description: "10,000 Wikipedia comments, rated alone (Apache-2.0)"
  - dest: assets/gc.csv
    url: https://raw.githubusercontent.com/ipavlopoulos/context_toxicity/5df49c294e6a41f0ba351e65fda7c315aa4cc168/data/CAT_LARGE/gc.csv
    checksum: fbb3f5b0648707233e161bc19a612c8e
    description: "10,000 Wikipedia comments, rated in context (Apache-2.0)"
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

workflows:
  all: [get-assets, convert, prepare, train, choose-threshold, evaluate, measure, package]
  ready-made: [get-assets, convert, prepare, train-teacher, distil, measure-ready-made]
  # Rebuilds both English shipped pipelines.
  shipped:
    [get-assets, convert, prepare, train-teacher, distil, measure-ready-made, ship,
     measure-shipped, prepare-languages, check-server]
  # Rebuilds the third shipped pipeline.
  multilingual:
    [get-assets, convert, prepare, prepare-languages, train-teacher, train-multilingual,
     ship-multilingual, measure-languages]
  teacher: [get-assets, convert, prepare, train-teacher]
  side-by-side: [get-assets, convert, prepare, compare]
  experiments: [get-assets, convert, prepare, check-reward, run-experiments, tabulate]
  detector: [get-assets, convert, prepare-detector, train-detector, evaluate-detector, tabulate]
  reproduce: [get-assets, convert, prepare, run-systems, tabulate, analyse]

# A var that may hold a path goes in double quotes, as an argument of its own: only that form
# survives spaces, apostrophes and Windows.
commands:
  - name: get-assets
    help: Download the data, or copy it from the folder that GAOSD_DATA names, and verify it
    script:
      - python -m spacy_gaosd assets
    deps: [project.yml, configs/sources.yml]
    outputs:
      - assets/tsd_train.csv
      - assets/tsd_trial.csv
      - assets/tsd_test.csv
      - assets/comments.csv
      - assets/annotations.csv
      - assets/spans.csv
      - assets/civil_comments_validation_subsample.csv
      - assets/civil_comments.csv
      - assets/gn.csv
      - assets/gc.csv
      - assets/en_sentence_templates.csv
    # It skips each file that is there, so a rerun gets the optional ones that failed.
    no_skip: true

  - name: convert
    help: Make spaCy corpora, and set posts aside for choosing the threshold
    script:
      - python -m spacy_gaosd assets --check
      - python -m spacy_gaosd convert assets/tsd_train.csv corpus/train.spacy --limit ${vars.limit}
      - python -m spacy_gaosd convert assets/tsd_trial.csv corpus/dev.spacy --limit ${vars.limit}
      - python -m spacy_gaosd convert assets/tsd_test.csv corpus/test.spacy --limit ${vars.limit}
      - >-
        python -m spacy_gaosd hold-out corpus/train.spacy corpus/dev.spacy assets
        corpus/held-out.spacy --seed ${vars.seed}
    # The folder, not its files: for a missing file, the check above has the better message.
    deps: [assets]
    outputs: [corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy, corpus/held-out.spacy]

  - name: prepare
    help: Make the corpora of soft labels and identity sentences, and those of the other sites
    script:
      - >-
        python -m spacy_gaosd prepare assets corpus --comments "${vars.comments}"
        --max-comments ${vars.max_comments} --limit ${vars.limit}
      - >-
        python -m spacy_gaosd gather configs/sources.yml assets corpus corpus/sites
        --limit ${vars.limit}
    deps:
      - assets
      - configs/sources.yml
      - corpus/held-out.spacy
      - spacy_gaosd/training/data/sentences
      - spacy_gaosd/moderation/sentences/groups.csv
    outputs:
      - corpus/extra
      - corpus/sites
      - corpus/comments-dev.spacy
      - corpus/comments-test.spacy
      - corpus/rated-test.spacy
      - corpus/templates-test.spacy

  - name: prepare-languages
    help: Make the corpora of comments in other languages
    script:
      - >-
        python -m spacy_gaosd gather-languages configs/sources.yml assets corpus/languages
        --english configs/data/sites.cfg
    deps: [assets, configs/sources.yml, corpus/sites, spacy_gaosd/training/data/sentences]
    outputs: [corpus/languages]

  - name: train
    help: Train the tagger and the generator in the dual loop, or resume doing so
    script:
      - >-
        python -m spacy_gaosd train configs/tagger.cfg --profile ${vars.profile} --data ${vars.data}
        --encoder "${vars.encoder}" --generator "${vars.generator}" --system.seed ${vars.seed}
        --reward "${vars.reward}" --assets assets
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.held_out corpus/held-out.spacy --paths.test corpus/test.spacy
    deps:
      - configs
      - corpus/train.spacy
      - corpus/dev.spacy
      - corpus/test.spacy
      - corpus/held-out.spacy
      - corpus/extra
      - corpus/sites
    outputs: [training/model-trained, training/history.json]

  - name: choose-threshold
    help: Set the flag and the span threshold on held-out data
    script:
      - >-
        python -m spacy_gaosd threshold training/model-trained corpus/held-out.spacy
        training/model-best --comments corpus/sites/comments-dev.spacy
        --scores metrics/threshold.json
    deps: [training/model-trained, corpus/held-out.spacy, corpus/sites/comments-dev.spacy]
    outputs: [training/model-best, metrics/threshold.json]

  - name: evaluate
    help: Score the pipeline on the test set
    script:
      - >-
        python -m spacy evaluate training/model-best corpus/test.spacy --spans-key toxic_char
        --output metrics/test.json --code spacy_gaosd/models/use_gpu.py
    deps: [training/model-best, corpus/test.spacy]
    outputs: [metrics/test.json]

  - name: measure
    help: Measure the pipeline on clean comments, identity terms, disguises and span types
    script:
      - python -m spacy_gaosd measure training/model-best corpus metrics/traffic.json
    deps:
      - training/model-best
      - corpus/comments-test.spacy
      - corpus/rated-test.spacy
      - corpus/templates-test.spacy
    outputs: [metrics/traffic.json]

  - name: package
    help: Build the pipeline's wheel, and that of spacy-gaosd, which it needs
    script:
      - >-
        python -m spacy package training/model-best packages --name toxic_spans
        --version ${vars.version} --build none --force
      # Without --wheel, each wheel is built from a fresh sdist, so no stale file gets in.
      - >-
        python -m build packages/en_toxic_spans-${vars.version} --outdir packages
        --no-isolation --quiet
      - python -m build . --outdir packages --no-isolation --quiet
    deps: [training/model-best, spacy_gaosd, setup.cfg]
    outputs: [packages]

  - name: quantize
    help: Make the pipeline's int8 form, and score it
    script:
      - python -m spacy_gaosd quantize training/model-best training/model-int8
      - >-
        python -m spacy evaluate training/model-int8 corpus/test.spacy --spans-key toxic_char
        --output metrics/test-int8.json
    deps: [training/model-best, corpus/test.spacy]
    outputs: [training/model-int8, metrics/test-int8.json]

  - name: train-teacher
    help: Train a base-size encoder with a head for each source, and mix it with two other models
    script:
      - >-
        python -m spacy_gaosd train configs/tagger.cfg --profile teacher --data heads
        --output training/teacher --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.held_out corpus/held-out.spacy --paths.test corpus/test.spacy
      - python -m spacy_gaosd quantize training/teacher/model-trained training/teacher/model-int8
      # The last shipped pipeline that learnt from no teacher.
      - git archive --output training/teacher/earlier.zip 1cecde4:spacy_gaosd/accurate
      - python -m zipfile --extract training/teacher/earlier.zip training/teacher/earlier
      - >-
        python -m spacy_gaosd fit-teacher training/teacher/model-int8 configs/mix.yml
        configs/sources.yml assets corpus/sites training/teacher/mix.json
        --earlier training/teacher/earlier
    deps: [corpus/sites, configs/profiles/teacher.cfg, configs/data/heads.cfg, configs/mix.yml]
    outputs: [training/teacher/model-int8, training/teacher/mix.json]

  - name: distil
    help: Train the fast shipped pipeline to copy the teacher, and calibrate it
    script:
      - >-
        python -m spacy_gaosd distil training/teacher/mix.json corpus/sites/train
        training/model-distilled --written corpus/sites/written.spacy
        --off-limits corpus/sites/off-limits.spacy --sources configs/sources.yml
        --generated "${vars.generated}" --seed ${vars.seed} --swapped 100000
      - >-
        python -m spacy_gaosd threshold training/model-distilled corpus/held-out.spacy
        spacy_gaosd/ready_made --comments corpus/sites/comments-dev.spacy
        --scores metrics/threshold-ready-made.json
    deps: [training/teacher/mix.json, corpus/sites, "${vars.generated}", corpus/held-out.spacy]
    outputs: [spacy_gaosd/ready_made, metrics/threshold-ready-made.json]

  - name: measure-ready-made
    help: Measure the fast shipped pipeline on the test sets
    script:
      - python -m spacy_gaosd measure spacy_gaosd/ready_made corpus metrics/traffic-ready-made.json
    deps:
      - spacy_gaosd/ready_made
      - corpus/comments-test.spacy
      - corpus/rated-test.spacy
      - corpus/templates-test.spacy
    outputs: [metrics/traffic-ready-made.json]

  - name: ship
    help: Train the accurate shipped pipeline to copy the teacher, quantize it and calibrate it
    script:
      - >-
        python -m spacy_gaosd distil training/teacher/mix.json corpus/sites/train
        training/model-student --written corpus/sites/written.spacy
        --off-limits corpus/sites/off-limits.spacy --sources configs/sources.yml
        --generated "${vars.generated}" --seed ${vars.seed} --swapped 100000
        --encoder sentence-transformers/all-MiniLM-L6-v2
      - >-
        python -m spacy_gaosd quantize training/model-student training/model-screened
        --screen spacy_gaosd/ready_made
      - >-
        python -m spacy_gaosd threshold training/model-screened corpus/held-out.spacy
        spacy_gaosd/accurate --comments corpus/sites/comments-dev.spacy
        --scores metrics/threshold-shipped.json
    deps: [training/teacher/mix.json, corpus/sites, "${vars.generated}", spacy_gaosd/ready_made]
    outputs: [spacy_gaosd/accurate, metrics/threshold-shipped.json]

  - name: measure-shipped
    help: Measure the accurate shipped pipeline on the test sets
    script:
      - python -m spacy_gaosd measure spacy_gaosd/accurate corpus metrics/traffic-shipped.json
    deps:
      - spacy_gaosd/accurate
      - corpus/comments-test.spacy
      - corpus/rated-test.spacy
      - corpus/templates-test.spacy
    outputs: [metrics/traffic-shipped.json]

  - name: train-multilingual
    help: Train a multilingual encoder on the teacher's English labels, and on the other languages
    script:
      - >-
        python -m spacy_gaosd distil training/teacher/mix.json corpus/sites/train
        training/multilingual/model-trained --written corpus/sites/written.spacy
        --off-limits corpus/sites/off-limits.spacy --sources configs/sources.yml
        --foreign corpus/languages/train.spacy --most-posts 50000 --swapped 0 --epochs 2
        --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --seed ${vars.seed}
    deps: [training/teacher/mix.json, corpus/sites, corpus/languages]
    outputs: [training/multilingual/model-trained]

  - name: ship-multilingual
    help: Trim and quantize it, fit its vote and calibration, and choose its thresholds
    script:
      - >-
        python -m spacy_gaosd quantize training/multilingual/model-trained
        training/multilingual/model-int8 --pieces 80000
        --texts corpus/languages/train.spacy --texts corpus/languages/english.spacy
      - >-
        python -m spacy_gaosd fit-languages training/multilingual/model-int8 corpus/languages
        training/multilingual/model-fitted
      - >-
        python -m spacy_gaosd threshold training/multilingual/model-fitted
        corpus/languages/spans-dev.spacy spacy_gaosd/multilingual
        --comments corpus/sites/comments-dev.spacy --scores metrics/threshold-multilingual.json
    deps: [training/multilingual/model-trained, corpus/languages, corpus/sites/comments-dev.spacy]
    outputs: [spacy_gaosd/multilingual, metrics/threshold-multilingual.json]

  - name: measure-languages
    help: Measure the multilingual shipped pipeline on each language's test rows
    script:
      - >-
        python -m spacy_gaosd measure-languages configs/sources.yml assets corpus/languages
        metrics/languages.json
    deps: [spacy_gaosd/multilingual, corpus/languages]
    outputs: [metrics/languages.json]

  - name: hold-out-languages
    help: Train a small run without Turkish and three second sources, score those, and add them
    script:
      - >-
        python -m spacy_gaosd gather-languages configs/sources.yml assets corpus/held-out-languages
        --english configs/data/sites.cfg --without offenseval,gahd,curse,olid_br
      - >-
        python -m spacy_gaosd train configs/tagger.cfg --profile multilingual --data languages
        --encoder "${vars.encoder}" --system.seed ${vars.seed} --output training/held-out
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.held_out corpus/held-out.spacy --paths.test corpus/test.spacy
        --extra.languages.path corpus/held-out-languages/train.spacy
        --extra.languages.per_epoch 14000 --extra.english.per_epoch 5000 --dual.train_size 400
      - python -m spacy_gaosd quantize training/held-out/model-trained training/held-out/model-int8
      - >-
        python -m spacy_gaosd fit-languages training/held-out/model-int8 corpus/held-out-languages
        training/held-out/model-without
      - >-
        python -m spacy_gaosd measure-languages configs/sources.yml assets corpus/held-out-languages
        metrics/languages-without.json --model training/held-out/model-without
        --only offenseval,gahd,curse,olid_br
      - >-
        python -m spacy_gaosd fit-languages training/held-out/model-without corpus/languages
        training/held-out/model-added
      - >-
        python -m spacy_gaosd measure-languages configs/sources.yml assets corpus/languages
        metrics/languages-added.json --model training/held-out/model-added
        --only offenseval,gahd,curse,olid_br
    deps: [configs, corpus/languages]
    outputs: [metrics/languages-without.json, metrics/languages-added.json]

  - name: compare
    help: Score and time the shipped pipelines beside their rivals. Needs the rivals extra
    script:
      - >-
        python -m spacy_gaosd compare configs/sources.yml assets corpus/sites/kinds-test.spacy
        metrics/side-by-side.json
    deps: [assets, corpus/sites/kinds-test.spacy]
    outputs: [metrics/side-by-side.json]
    no_skip: true

  - name: check-server
    help: Fit the server's scale to Perspective's, and measure that, routing and masks
    script:
      - >-
        python -m spacy_gaosd check-server configs/sources.yml assets
        metrics/server-checks.json --scale spacy_gaosd/server/perspective_scale.json
        --languages corpus/languages
    deps: [assets, corpus/languages, spacy_gaosd/accurate]
    outputs: [metrics/server-checks.json, spacy_gaosd/server/perspective_scale.json]

  - name: benchmark-corpus
    help: Measure the rule for long documents, and scan's speed and memory. Needs the rivals extra
    script:
      - >-
        python -m spacy_gaosd benchmark-corpus configs/sources.yml assets metrics/corpus.json
        --python "${vars.server_python}"
    deps: [assets]
    outputs: [metrics/corpus.json]
    no_skip: true

  - name: benchmark-server
    help: Put the server under load on loopback, beside scan and Detoxify's model. Needs wrk
    script:
      - >-
        python -m spacy_gaosd benchmark-server configs/sources.yml assets metrics/server.json
        --python "${vars.server_python}"
    outputs: [metrics/server.json]
    no_skip: true

  - name: benchmark-adapt
    help: Simulate moderators' decisions on three sites, and measure what `adapt` learns from them
    script:
      - >-
        python -m spacy_gaosd benchmark-adapt configs/sources.yml assets
        corpus/sites/kinds-test.spacy metrics/adapt.json
    deps: [corpus/sites/kinds-test.spacy]
    outputs: [metrics/adapt.json]
    no_skip: true

  - name: benchmark
    help: Time our pipelines beside stock spancat and Hugging Face's, and time training
    script:
      - >-
        python -m spacy_gaosd benchmark training/model-best corpus metrics/speed.json
        --config configs/tagger.cfg --profile ${vars.profile}
    deps: [training/model-best, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]
    outputs: [metrics/speed.json]
    no_skip: true

  - name: check-reward
    help: Check whether the half of the samples that a reward prefers beats a random half
    script:
      - >-
        python -m spacy_gaosd check-reward configs/experiments.yml --results "${vars.results}"
        --encoder "${vars.encoder}" --generator "${vars.generator}"
    deps: [configs, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]
    # It skips each finished run itself, as does the next.
    no_skip: true

  - name: try-loop
    help: With the teacher as judge, compare GPT-2's samples with real sentences in short distillations
    script:
      - >-
        python -m spacy_gaosd try-loop configs/tagger.cfg training/teacher/mix.json
        --results "${vars.results}" --generator "${vars.generator}"
    deps: [training/teacher/mix.json, corpus/sites]
    no_skip: true

  - name: run-experiments
    help: Train and score each run of configs/experiments.yml that has no result yet
    script:
      - >-
        python -m spacy_gaosd experiment configs/experiments.yml --results "${vars.results}"
        --systems "${vars.systems}" --sizes "${vars.sizes}"
        --encoder "${vars.encoder}" --generator "${vars.generator}"
    deps: [configs, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]
    no_skip: true

  - name: glove
    help: Make a spaCy pipeline of GloVe's vectors. First run `spacy project assets --extra`
    script:
      - python -m spacy_gaosd assets --extra --check
      - python -m zipfile --extract vectors/glove.6B.zip vectors
      - python -m spacy init vectors en vectors/glove.6B.300d.txt vectors/glove
    deps: [vectors/glove.6B.zip]
    outputs: [vectors/glove]

  - name: run-systems
    help: Train and score each of the papers' other systems that has no result yet
    script:
      - >-
        python -m spacy_gaosd experiment configs/reproduce.yml --results "${vars.results}"
        --systems "${vars.systems}" --sizes "${vars.sizes}" --encoder "${vars.encoder}"
        --vectors "${vars.vectors}" --tags "${vars.tags}"
    deps: [configs, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]
    no_skip: true

  - name: tabulate
    help: Rewrite the docs' tables and plots from the results
    script:
      - >-
        python -m spacy_gaosd tabulate "${vars.results}"
        docs/research/experiments.md docs/research/detector.md docs/research/systems.md
    no_skip: true

  - name: analyse
    help: Study the toxic vocabulary, and a pipeline's decoding and errors
    script:
      - python -m spacy_gaosd analyse vocabulary corpus/train.spacy metrics/analysis
      - >-
        python -m spacy_gaosd analyse decoding corpus/dev.spacy metrics/analysis
        --model "${vars.analysed}"
      - >-
        python -m spacy_gaosd analyse errors corpus/dev.spacy metrics/analysis
        --model "${vars.analysed}"
    deps: [corpus/train.spacy, corpus/dev.spacy]
    outputs: [metrics/analysis]
    no_skip: true

  - name: prepare-detector
    help: Fine-tune a generator, and mix its posts half and half with people's
    script:
      - >-
        python -m spacy_gaosd prepare-detector configs/tagger.cfg corpus corpus/detector
        --profile ${vars.profile} --generator "${vars.generator}" --seed ${vars.seed}
    deps: [configs/profiles, corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]
    outputs: [corpus/detector]

  - name: train-detector
    help: Train the component that tells generated posts from people's
    script:
      - >-
        python -m spacy train configs/detector.cfg --output training/detector
        --paths.train corpus/detector/train.spacy --paths.dev corpus/detector/dev.spacy
        --system.seed ${vars.seed}
    deps: [configs/detector.cfg, corpus/detector]
    outputs: [training/detector/model-best]

  - name: evaluate-detector
    help: Score the detector on test posts and as many generated ones
    script:
      - >-
        python -m spacy_gaosd evaluate-detector training/detector/model-best
        corpus/detector/test.spacy "${vars.results}/detector/seed${vars.seed}.json"
    deps: [training/detector/model-best, corpus/detector]
    no_skip: true

  - name: demo
    help: Run the whole loop on 180 model-written comments, with no data download
    script:
      - python -m spacy_gaosd convert corpus/demo/train.csv corpus/demo/train.spacy
      - python -m spacy_gaosd convert corpus/demo/dev.csv corpus/demo/dev.spacy
      - python -m spacy_gaosd convert corpus/demo/test.csv corpus/demo/test.spacy
      - >-
        python -m spacy_gaosd train configs/tagger.cfg --profile demo --output training/demo
        --encoder "${vars.encoder}" --generator "${vars.generator}" --system.seed ${vars.seed}
        --paths.train corpus/demo/train.spacy --paths.dev corpus/demo/dev.spacy
        --paths.test corpus/demo/test.spacy
      - >-
        python -m spacy_gaosd threshold training/demo/model-trained corpus/demo/dev.spacy
        training/demo/model-best
      - >-
        python -m spacy evaluate training/demo/model-best corpus/demo/test.spacy
        --spans-key toxic_char --output metrics/demo.json
      - >-
        python -m spacy package training/demo/model-best training/demo --name toxic_spans_demo
        --version 0.0.0 --build none --force
      - >-
        python -m build training/demo/en_toxic_spans_demo-0.0.0 --outdir training/demo
        --no-isolation --quiet
      - python corpus/demo/notice.py
    deps: [configs, corpus/demo/train.csv, corpus/demo/dev.csv, corpus/demo/test.csv]
    outputs: [training/demo/model-best, metrics/demo.json]
    # The corpus is converted in seconds, and a finished run is not trained again.
    no_skip: true
