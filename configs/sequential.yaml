# Order tests one at a time. The prices are made up: each feature of the nuclei has one set-up cost, shared by
# its mean, error and worst value. Run it on the demo's cohort:
#   multialt demo
#   multialt evaluate multialt-demo/breast_cancer.csv --config configs/sequential.yaml --out results
data: {target: diagnosis, healthy: benign}
decision: {max_missed: 0.05, max_false_alarms: 0.05}
sequential:
  costs: breast_cancer_prices.csv
  bounds: held-out
  evidence: auto
  order: adaptive
  min_chance: 0.02
