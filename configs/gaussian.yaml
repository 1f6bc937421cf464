title: A tuned Gaussian kernel ELM on the splitting paper's splits

data: oxford
split: {method: holdout, by: recording, test: {0: 8, 1: 34}}
repeats: 100

defaults: {scale: minmax}
models:
  - {name: Gaussian kernel ELM, model: kernel_elm, kernel: gaussian, gamma: auto, E: auto}
  - {name: Algorithm 1 L1, model: elm, nodes: 130, weight_range: 1, solver: algorithm1, penalty: l1, lambda: 0.1, iterations: 433}

claims:
  - text: A Gaussian kernel ELM, tuned on the training rows alone, beats the splitting paper's 92.86% on average.
    model: Gaussian kernel ELM
    exceeds: 92.86

report:
  metric: accuracy
  columns: [accuracy, sensitivity, specificity, auc]
  show: []
