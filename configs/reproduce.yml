# The other systems of both papers, for `gaosd experiment`. Each config names its paper's encoder.

models_in_names: true

parts:
  - &once {seeds: [0]}
  - &encoder components.toxic_spancat.model.encoder.name
  - &transformer {<<: *once, data: semeval, takes: {encoder: *encoder}}
  - &static
    <<: *transformer
    takes: {vectors: components.toxic_spancat.model.encoder.vectors}
  - &from-nothing {<<: *transformer, takes: {}}
  - &tagger {<<: *transformer, system: roberta-tagger, profile: systems/roberta-tagger}
  - &joint {<<: *transformer, system: tagging-classifier, profile: systems/tagging-classifier}
  # In the learning curves, posts repeat to fill the full run's epochs. With fewer steps, a small
  # corpus would take the blame for short training.
  - &head {learn: spans, head_only: true, posts: 1000}
  - &whole {learn: spans, epochs: 2, posts: 7939}
  - &alone {dual.stages: [*head, *whole]}
  - &after-comments
    dual.stages: [{learn: comments, head_only: true, posts: 1000}, {learn: comments}, *head, *whole]

runs:
  - {system: word-logreg, <<: *once, config: baselines/word-logreg.cfg, takes: {}}
  - {system: crf, <<: *once, config: baselines/crf.cfg, takes: {tags: paths.tags}}
  - {system: lstm, <<: *from-nothing, profile: systems/lstm}
  - {system: bilstm, <<: *from-nothing, profile: systems/bilstm}
  - {system: lstm-glove, <<: *static, profile: systems/lstm-glove}
  - {system: bilstm-crf, <<: *static, profile: systems/bilstm-crf}

  - *tagger
  - *joint
  - {system: pseudo-labeling, <<: *transformer, profile: systems/pseudo-labeling}
  - {system: classifier-tagger, <<: *transformer, profile: systems/classifier-tagger}
  - {system: attention-logreg, <<: *transformer, profile: systems/attention-logreg}
  - {system: bert-crf, <<: *transformer, profile: systems/bert-crf}
  - {system: dual-mrc, <<: *transformer, profile: systems/dual-mrc}
  - system: saner
    <<: *transformer
    profile: systems/saner
    takes: {encoder: *encoder, vectors: components.toxic_spancat.model.head.vectors}
  - {system: hitsz-hlt, <<: *transformer, profile: systems/hitsz-hlt}
  - system: stock-spancat
    <<: *once
    config: baselines/stock-spancat.cfg
    takes: {encoder: components.transformer.model.name}

  - {<<: *tagger, settings: {<<: *alone, dual.train_size: 10}}
  - {<<: *tagger, settings: {<<: *alone, dual.train_size: 100}}
  - {<<: *tagger, settings: {<<: *alone, dual.train_size: 1000}}
  - {<<: *tagger, settings: {<<: *alone, dual.train_size: 3000}}
  - {<<: *joint, settings: {<<: *after-comments, dual.train_size: 10}}
  - {<<: *joint, settings: {<<: *after-comments, dual.train_size: 100}}
  - {<<: *joint, settings: {<<: *after-comments, dual.train_size: 1000}}
  - {<<: *joint, settings: {<<: *after-comments, dual.train_size: 3000}}
