# The figures that the papers print.

# GAOSD's table 2: dev F1, with BERT-base and GPT-2 on all of train.
ablations:
  no-augmentation: "none"
  udr-minus: "66.59"
  gaosd-paper: "74.21"
  ur-minus: "68.99"
  dr-minus: "69.51"
  dt-minus: "61.72"
  gaosd: ""

# Test F1 in each paper's table 1.
systems:
  bilstm-crf: "57.05"
  bert-crf: "62.22"
  dual-mrc: "64.75"
  saner: "65.19"
  hitsz-hlt: "70.83"
  roberta-tagger: "67.8"
  pseudo-labeling: "68.2"
  classifier-tagger: "67.0"
  tagging-classifier: "68.3"
  word-logreg: "55.6"
  attention-logreg: "52.4"
  crf: "52.3"
  lstm: "53.8"
  bilstm: "53.0"
  lstm-glove: "49.7"
  stock-spancat: ""

# Skoltech's table 2: the tagging classifier on dev.
rules:
  none: 68.5
  min: 64.1
  max: 67.3
  mean: 67.0
  naive_bayes: 65.3

# Skoltech's table 3: test, at 0.5 and 0.6.
thresholds:
  roberta-tagger: ["66.8", "67.8"]
  pseudo-labeling: ["67.4", "68.2"]
  classifier-tagger: ["66.4", "67.0"]
  tagging-classifier: ["68.1", "68.3"]

# As rows of the record attempt's table.
records:
  - ["HITSZ-HLT, the shared task's winner", "", "no", "", "75.0", "89.7", "70.83"]
  - ["GAOSD, as its paper claims", "BERT-base", "no", "", "78.9", "92.4", "73.27"]
