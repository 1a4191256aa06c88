# What multialt does with no configuration, written out. Run it on the demo's cohort:
#   multialt demo
#   multialt evaluate multialt-demo/breast_cancer.csv --target diagnosis --healthy benign --config configs/default.yaml --out results
alternatives:
  - lda
  - {kind: kfda, kernel: polynomial, landmarks: 500, shareable: true}
  - {kind: kfda, kernel: gaussian, landmarks: 500, shareable: true}
  - {kind: kfda, kernel: exponential, landmarks: 500, shareable: true}
  - {kind: kfda, kernel: laplace, landmarks: 500, shareable: true}
  - {kind: bayes, shareable: true}
  - min-distance
decision:
  rule: budgeted-majority
  max_missed: 0.05
  max_false_alarms: 0.05
  weights: learned
evaluation: {folds: 5, repeats: 1, seed: 0}
