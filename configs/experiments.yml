# The runs of `gaosd experiment`. Each lays its settings over tagger.cfg, a profile and a data config.

# Parts that several runs share. YAML's << takes them in, and a run's own settings win.
parts:
  - &threshold-by-dev
    profile: cpu
    data: semeval
    seeds: [0, 1, 2]
  - &semeval-only
    <<: *threshold-by-dev
    # Dev's gold is far longer than test's, so the threshold that suits it is too low.
    threshold: 0.5
  - &any-span
    training.optimizer.learn_rate: 0.0002
    dual.epochs: 4
    dual.patience: 4
    dual.samples: 500
    dual.reinforce_samples: 192
    generator.sentences: true
    generator.max_pieces: 40
    # The samples' worth is in insults that so few posts lack, and those are rare pieces.
    generator.common_pieces: null
    generator.epochs: 3
    generator.batch_pieces: 384
    generator.temperature: 0.9
  - &small-corpus
    <<: *any-span
    generator.max_span_words: 1
  - &at-300
    <<: *small-corpus
    dual.train_size: 300
  - &at-1000
    <<: *small-corpus
    dual.train_size: 1000
    dual.epochs: 3
    dual.samples: 1200
    generator.epochs: 2
  - &at-full-size
    <<: *small-corpus
    training.optimizer.learn_rate: 0.0001
    dual.epochs: 3
    dual.samples: 2600
    generator.epochs: 1
    generator.batch_pieces: 768
    # Left to choose, dev takes the first epoch, on which no reward has acted.
    dual.keep_last: true
  - &disagreement
    dual.reward.@misc: spacy-gaosd.DisagreementReward.v1
    dual.reinforce_rate: 0.00005
  # The measures, the threshold and the seeds were fixed here before any of these saw test.
  - &with-panel
    <<: *semeval-only
    panel: assets
  - &judged
    dual.judge.models: [accurate]
    dual.judge.witness: unitary/toxic-bert
    dual.reinforce_samples: null
  - &judged-at-300
    <<: [*judged, *at-300]
    dual.samples: 720
    # The same number of steps, whatever is sampled.
    dual.batches: 22
    dual.keep_last: true
  # What `spacy project run all` trains on, for a fixed number of steps.
  - &all-the-data
    profile: cpu
    data: sites
    seeds: [0]
    panel: assets
  - &as-in-all
    paths.held_out: corpus/held-out.spacy
    dual.batches: 900

runs:
  # Without samples, six epochs are as many steps as four with them.
  - system: no-augmentation
    <<: *with-panel
    settings:
      dual.train_size: 300
      dual.samples: 0
      dual.epochs: 6
      dual.patience: 6
  - system: udr-minus
    <<: *semeval-only
    settings: {<<: *at-300, dual.reinforce_rate: 0}
  - system: gaosd-paper
    <<: *semeval-only
    settings: {<<: *at-300}
  - system: ur-minus
    <<: *semeval-only
    settings: {<<: *at-300, dual.reward.usefulness_weight: 0}
  - system: dr-minus
    <<: *semeval-only
    settings: {<<: *at-300, dual.reward.diversity_weight: 0}
  - system: dt-minus
    <<: *semeval-only
    settings: {<<: *at-300, dual.frozen_critic: true}

  - system: gaosd-judge
    <<: *with-panel
    settings: {<<: [*disagreement, *judged-at-300]}
  - system: judge-unrewarded
    <<: *with-panel
    settings: {<<: *judged-at-300, dual.reinforce_rate: 0}
  - system: judge-real
    <<: *with-panel
    # The rest are the calls that the others spend on the generator's lessons.
    settings: {<<: *judged-at-300, dual.judge.real: corpus/extra/comments.spacy, dual.samples: 900}

  - system: no-augmentation
    <<: *semeval-only
    settings:
      dual.train_size: 1000
      dual.samples: 0
      dual.epochs: 4
      dual.patience: 4
  - system: udr-minus
    <<: *semeval-only
    settings: {<<: *at-1000, dual.reinforce_rate: 0}

  # Samples add a tenth to an epoch here, so smaller batches make up the steps.
  - system: no-augmentation
    <<: *semeval-only
    seeds: [0]
    settings: {dual.samples: 0, dual.patience: 3, dual.batch_pieces: 930}
  - system: udr-minus
    <<: *semeval-only
    seeds: [0]
    settings: {<<: *at-full-size, dual.reinforce_rate: 0}

  # The paper's system, whole. The epochs, the seed and the threshold were fixed before it ran.
  # Dev chooses the epoch. A fixed number of batches gives both taggers the same steps.
  - system: paper-system
    <<: &as-in-the-paper {profile: paper, data: semeval, seeds: [0], threshold: 0.5}
    settings: &four-epochs {dual.epochs: 4, dual.patience: 4, dual.batches: 250}
  - system: paper-tagger
    <<: *as-in-the-paper
    settings: {<<: *four-epochs, dual.samples: 0}

  - system: sites-plain
    <<: *all-the-data
    settings: {<<: *as-in-all, dual.samples: 0}
  - system: sites-judge
    <<: *all-the-data
    settings:
      <<: [*disagreement, *judged, *as-in-all]
      dual.samples: 1440
      # The harmless samples are labelled as such, so they need no lower weight.
      dual.sample_weight: 1
      # It learns every sentence that fits, and longer ones would take an hour.
      generator.max_pieces: 20

  - system: best-single
    profile: best-single
    seeds: [0]
    settings:
      paths.held_out: corpus/held-out.spacy
  - system: best
    profile: best
    seeds: [0]
    settings:
      paths.held_out: corpus/held-out.spacy
  # docs/research/experiments.md says how to make this encoder, which has to be done first.
  - system: best-teacher
    profile: best-single
    seeds: [0]
    settings:
      paths.held_out: corpus/held-out.spacy
      components.toxic_spancat.model.encoder.name: training/teacher/teacher-roberta
      # As in RoBERTa. The teacher trains with none.
      components.toxic_spancat.model.encoder.transformer_config.hidden_dropout_prob: 0.1

# For `gaosd check-reward`: each of these rewards picks half of one batch of samples.
reward_check:
  <<: *threshold-by-dev
  settings: {<<: [*disagreement, *judged-at-300], dual.epochs: 2, dual.samples: 1000}
  rewards:
    disagreement: {}
