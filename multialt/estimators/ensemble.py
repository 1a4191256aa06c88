"""The estimator that users fit, save and diagnose with."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.ensemble.model import fit_plain
from multialt.estimators.base import Estimator, OneOrMore
from multialt.model.fitted import FittedModel


@dataclass(eq=False, repr=False)
class DiagnosticEnsemble(Estimator):
    """Several alternatives learn from one cohort, and their majority says healthy, sick or needs-exam.

    Parameters
    ----------
    alternatives : list, optional
        Kinds by name, mappings as in YAML, classifiers, or (name, classifier) pairs. By default the
        standard vote. A listed one's options are nested parameters, such as ``name__kernel``.
    healthy : label or list of labels, optional
        The healthy class, or several labels that are all healthy. Either this or `differential` is needed.
    differential : bool, default False
        No class is healthy: tell the diseases apart.
    max_missed, max_false_alarms : float, default 0.05
        The error budget: P(healthy | truly sick) and P(sick | truly healthy).
    confidence : float, optional
        The probability with which each rate is to hold. By default they hold on average over cohorts.
    prevalence : float, optional
        The share of the sick that probabilities assume. By default the cohort's.
    rule : str, default "budgeted-majority"
        "majority", "min-loss", or a plugin's.
    rule_options : dict, optional
        The rule's other options, such as ``{"quorum": 5}``.
    weights : "auto", "given" or "learned", default "auto"
        "given" is each alternative's `weight`, so equal by default. "auto" is "learned" for the standard
        vote under a rule that weighs evidence, and "given" otherwise.
    cutoffs_by : str, optional
        A categorical column in each of whose subgroups the budget is to hold.
    id : str, optional
        The column that identifies a patient. It serves as `groups`, and heads the diagnoses.
    columns : {name: role or entry}, optional
        A role, where the guess is wrong: "numeric", "categorical" or "ignore". Or an entry of the data
        dictionary, with any of `role`, `label`, `unit` and `missing`: ``{"unit": "mg/dL", "missing": [0]}``.
    ranges : {name: (low, high)}, optional
        Plausible values, in place of the learnt ones.
    n_jobs : int, optional
        Threads; by default one for each core. It never changes a result.
    random_state : int, default 0
        Seeds the alternatives that draw random numbers.
    time : str, optional
        The column that orders the rows, so that runs of alike rows are found. It is not learnt from.
    subject : "patient" or "machine", default "patient"
        The words of the reasons, the report and the page.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba`'s columns.
    schema_ : Schema
        The measurements that were learnt from, whose `names` are a list.
    left_out_ : dict
        Why each other column was not.
    target_ : str or None
        The column of labels, if the model learnt from a whole table.
    prevalence_ : float or None
        The share of the sick that `probability` assumes.
    rule_ : Rule
        The fitted rule. The default one has its cut-offs and each rate's upper bound in `promises_`.
    keeps_rows_ : bool
        Whether patients' rows can be recovered from the model, or from its file.
    history_ : list of dict
        The model's record, oldest first. Each event has its `kind` (fitted, adapted, evaluated or validated),
        `where` (the name of the cohort's file), `date`, `patients` and measured `rates`.
    warnings_ : list of str
        What anyone who uses this model should know.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from multialt import DiagnosticEnsemble
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> model = DiagnosticEnsemble(healthy=1, max_missed=0.02).fit(X[20:], y[20:])
    >>> model.diagnose(X[18:20])["outcome"].tolist()
    ['sick', 'healthy']
    """

    def diagnose(self, X: Any, *, explain: bool = False, trust: OneOrMore = ()) -> pd.DataFrame:
        """Say for each patient whether they are healthy, sick or need an exam.

        Parameters
        ----------
        X : table or patient
            A table of pandas, Polars or Arrow, a structured array or a dict of columns. Or one patient as a
            dict, a Series or a named tuple, or a list of those with the same names and None for a blank.
            Columns are matched by name, and by position only if X or the cohort came as a bare array.
        explain : bool
            Whether the reason names the measurements that moved the evidence most.
        trust : column names
            Columns whose shift from training is real. Otherwise a conclusion that rests on a column which has
            shifted in this table is referred, with a warning.

        Returns
        -------
        DataFrame
            With X's index: the id if X has it, `outcome`, `diagnosis`, `candidates`, `probability`,
            `likelihood_ratio`, `reason`, and `vote_<name>` for each alternative and nested block.
        """
        return self._diagnose(X, explain, (), trust)

    def _fit_model(self, cohort: Cohort, config: Config) -> FittedModel:
        return fit_plain(cohort, config)
