# The system of Podvalny and Plotnikov: one kernel Fisher discriminant for each kernel, and a plain majority.
# Five votes never tie on two classes, so this keeps no error budget and only the guards refer anyone.
alternatives:
  - {kind: kfda, kernel: linear, penalty: coefficients, priors: equal}
  - {kind: kfda, kernel: polynomial, penalty: coefficients, priors: equal}
  - {kind: kfda, kernel: gaussian, penalty: coefficients, priors: equal}
  - {kind: kfda, kernel: exponential, penalty: coefficients, priors: equal}
  - {kind: kfda, kernel: laplace, norm: euclidean, penalty: coefficients, priors: equal}
decision: {rule: majority}
