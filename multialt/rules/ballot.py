"""What a decision rule is given: the questions, the evidence on them and, while learning, the truth."""

from dataclasses import dataclass, field, replace

import numpy as np

from multialt.arrays import Bools, Floats, Ints, against_rest, patient_weights
from multialt.rules.electorate import Electorate, Tally


@dataclass(eq=False)
class Questions:
    """The yes-or-no questions that evidence answers.

    With a healthy class, question 0 is "sick?". If there are several diseases, one question follows for each:
    "this one, against every other class?". Differential diagnosis has those alone.

    Attributes
    ----------
    classes : list of str
    healthy : int or None
        Its place in `classes`. None for differential diagnosis.
    """

    classes: list[str]
    healthy: int | None

    @property
    def diseases(self) -> list[int]:
        return [index for index in range(len(self.classes)) if index != self.healthy]

    @property
    def count(self) -> int:
        return 1 if self.healthy is not None and len(self.classes) == 2 else len(self.classes)

    @property
    def of_diseases(self) -> slice:
        """The question that speaks for each of `diseases`."""
        return slice(self.count - len(self.diseases), None)

    def answers(self, y: Ints) -> Bools:
        """The true answers for rows of class `y`, with the questions on a new last axis."""
        own = y[..., None] == np.array(self.diseases)
        if self.count == len(self.diseases):
            return np.asarray(own)
        return np.concatenate([own.any(axis=-1, keepdims=True), own], axis=-1)

    def log_odds(self, scores: Floats) -> Floats:
        """Turn class scores on the last axis into a score for each question."""
        odds = np.empty((*scores.shape[:-1], self.count))
        if self.count > len(self.diseases):
            odds[..., 0] = -against_rest(scores, self.healthy or 0)
        for question, disease in enumerate(self.diseases, self.count - len(self.diseases)):
            odds[..., question] = against_rest(scores, disease)
        return odds


@dataclass(eq=False)
class Strata:
    """The subgroups that have cut-offs of their own: the place of their `column`, if any, and their names."""

    column: int | None
    names: list[str]

    def of(self, values: Floats) -> Ints:
        """Each encoded row's subgroup, or -1 if it is blank."""
        if self.column is None:
            return np.zeros(len(values), dtype=np.intp)
        return np.nan_to_num(values[:, self.column], nan=-1).astype(np.intp)


@dataclass(eq=False)
class Ballot:
    """How the alternatives see some rows. While a rule learns, each row was held out.

    Attributes
    ----------
    questions : Questions
    electorate : Electorate
        Those who have skill, or everyone for a rule that `uses_choices`.
    tally : Tally
        Evidence, as log likelihood ratios, of every alternative and block.
    evidence : ndarray of shape (n_rows, n_questions)
        The outermost block's pooled evidence, calibrated.
    prior : ndarray of shape (n_questions,)
        Log odds before any evidence.
    probabilities : ndarray of shape (n_rows, n_classes)
    choices : ndarray of shape (n_rows, n_alternatives) or None
        Each alternative's own `predict` as a class index, if the rule `uses_choices`.
    strata : ndarray of shape (n_rows,)
        Each row's subgroup for `cutoffs_by`, or -1 if it is unknown; otherwise 0.
    decided : {node: ndarray of shape (n_rows, n_questions)}
        The side that each nested block with a rule has taken: 1 for yes, -1 for no and 0 for unsure. The
        `tally` has counted them.
    inner_votes : {node: ndarray of shape (n_rows,)}
        The votes of those blocks and their members, as in `Decision.votes`. Empty while a rule learns.

    Examples
    --------
    >>> import multialt
    >>> def chance_of_sickness(ballot: multialt.Ballot):
    ...     return 1 - ballot.probabilities[:, ballot.questions.healthy]
    """

    questions: Questions
    electorate: Electorate
    tally: Tally
    evidence: Floats
    prior: Floats
    probabilities: Floats
    choices: Ints | None
    strata: Ints
    decided: dict[int, Floats] = field(default_factory=dict)
    inner_votes: dict[int, Ints] = field(default_factory=dict)

    def of_rows(self, rows: Ints) -> "Ballot":
        """The ballot of some of its rows."""
        return replace(
            self,
            tally=Tally(self.tally.lower[rows], self.tally.upper[rows], self.tally.pooled[rows]),
            evidence=self.evidence[rows],
            probabilities=self.probabilities[rows],
            choices=None if self.choices is None else self.choices[rows],
            strata=self.strata[rows],
            decided={node: sides[rows] for node, sides in self.decided.items()},
            inner_votes={node: votes[rows] for node, votes in self.inner_votes.items()},
        )


@dataclass(eq=False)
class Truth:
    """What is known of the rows that a rule learns from.

    Attributes
    ----------
    y : ndarray of shape (n_rows,)
        Each row's place in `ballot.questions.classes`.
    groups : ndarray of shape (n_rows,) or None
        Each row's patient, from 0. None if each row is a patient of its own.
    strata : list of str
        The name of each subgroup in `ballot.strata`; one empty name without `cutoffs_by`.

    Examples
    --------
    >>> import numpy as np
    >>> from multialt import Truth
    >>> truth = Truth(y=np.array([1, 1, 0]), groups=np.array([0, 0, 1]), strata=[""])
    >>> truth.weights(truth.y == 1)
    array([0.5, 0.5])
    """

    y: Ints
    groups: Ints | None
    strata: list[str]

    def weights(self, rows: Bools) -> Floats:
        """Weigh the chosen rows so that each patient among them counts once."""
        return patient_weights(None if self.groups is None else self.groups[rows], int(rows.sum()))
