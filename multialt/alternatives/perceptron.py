"""Rosenblatt's perceptron."""

from dataclasses import dataclass

from multialt.alternatives.base import Count
from multialt.alternatives.disclosure import boundary_keeps_rows
from multialt.alternatives.linear import LinearBoundary, solve
from multialt.arrays import Floats, Ints


@dataclass(eq=False, repr=False)
class Perceptron(LinearBoundary):
    """Start from zero, and add each misclassified row to the boundary. Each class stands against the rest.

    Parameters
    ----------
    epochs : int
        Passes over the rows. On classes that overlap the rule never settles, so it stops here.
    average : bool
        Use the mean of all the boundaries on the way, which is far steadier than the last.
    shuffle : bool
        Visit the rows in a random order, the same on every fit, and not in the cohort's.
    """

    epochs: Count = 20
    average: bool = True
    shuffle: bool = True

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> None:
        from sklearn.linear_model import SGDClassifier

        solver = SGDClassifier(
            "perceptron",
            penalty=None,
            learning_rate="constant",
            eta0=1.0,
            max_iter=self.epochs,
            tol=None,
            average=self.average,
            shuffle=self.shuffle,
            random_state=0,
        )
        self._adopt(solve(solver, X, y, groups))
        # Where classes separate, the rule may settle after so few mistakes that their rows show in the sum.
        margins = X @ self.coef_.T + self.intercept_
        codes = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        settled = ((margins > 0) == (y[:, None] == codes)).all(axis=0).any()
        self.keeps_rows_ = bool(settled) or boundary_keeps_rows(X, y, groups)
