# The system of Podvalny and Plotnikov: one kernel Fisher discriminant for each kernel, each choosing the nearest
# projected mean, and a vote. It keeps no error budget.
# Laplace has the Manhattan norm, since in the Euclidean one it is the exponential kernel again.
# Five votes never tie, so the quorum is what refers a patient on whom they disagree. Without it, three decide.
alternatives:
  - {kind: kfda, kernel: linear, penalty: coefficients, distance: euclidean}
  - {kind: kfda, kernel: polynomial, penalty: coefficients, distance: euclidean}
  - {kind: kfda, kernel: gaussian, penalty: coefficients, distance: euclidean}
  - {kind: kfda, kernel: exponential, penalty: coefficients, distance: euclidean}
  - {kind: kfda, kernel: {kind: laplace, norm: manhattan}, penalty: coefficients, distance: euclidean}
decision: {rule: majority, quorum: 5}
