# Three levels. Each family of hypotheses has one vote, however many members it has.
alternatives:
  - name: linear
    alternatives: [lda, logistic, least-squares]
  - name: curved
    alternatives:
      - bayes
      - {kind: kfda, kernel: polynomial, degree: {tune: [2, 3]}}
      - name: radial
        alternatives:
          - {kind: kfda, kernel: gaussian}
          - {kind: kfda, kernel: exponential}
          - {kind: kfda, kernel: laplace}
  - name: distances
    prepare: {pca: 0.95}
    alternatives:
      - knn
      - min-distance
      - {name: mahalanobis, kind: min-distance, distance: mahalanobis}
decision: {max_missed: 0.05, max_false_alarms: 0.05}
