"""The table of patients: each row's held-out diagnosis beside its truth."""

import math

import numpy as np
import pandas as pd

from multialt.arrays import Bools
from multialt.evaluation.study import Study

_UNLIKELY = 0.05
_STRONG = math.log(20)
NOT_JUDGED = "Not judged: the first stretch of time is only learnt from."


def doubtful_labels(study: Study) -> Bools:
    """The rows whose label has a held-out probability under 5%, with the evidence 20 to 1 against it.

    Probability alone would mark every patient with a rare disease. Over repeats, most must agree.
    """
    held, questions = study.held, study.questions
    entries = np.arange(len(held.y))
    question = np.zeros(len(questions.classes), dtype=np.intp)
    question[questions.diseases] = np.arange(questions.count)[questions.of_diseases]
    known = held.y < len(questions.classes)
    y = np.where(known, held.y, 0)
    against = np.where(held.sick(questions), -1, 1) * held.evidence[entries, question[y]]
    marked = (held.probabilities[entries, y] < _UNLIKELY) & (against > _STRONG) & known & ~held.guarded
    return np.asarray(np.bincount(held.rows, marked, len(study.y)) > study.repeats / 2)


def patients_table(study: Study) -> pd.DataFrame:
    """One line for each row of the cohort, in its order. With repeats it holds the first one's diagnosis."""
    cohort, held = study.cohort, study.held
    judged, first = np.unique(held.rows, return_index=True)
    diagnoses = held.diagnoses.iloc[first].set_axis(judged)
    if study.scheme != "validation":
        diagnoses.insert(0, "fold", np.array(study.fold_names, dtype=object)[held.folds[first]])
    table = pd.DataFrame({"row": cohort.rows, "truth": cohort.labels}).join(diagnoses)
    table["reason"] = table["reason"].where(table.index.isin(judged), NOT_JUDGED)
    after = list(table.columns).index("reason") + 1
    table.insert(after, "doubtful_label", np.where(doubtful_labels(study), "yes", "no"))
    if study.repeats > 1:
        same = held.outcomes == held.outcomes[first][held.rows]
        table.insert(after + 1, "same_outcome", np.bincount(held.rows, same) / study.repeats)
    if cohort.ids is not None:
        name = str(cohort.id_name)
        table.insert(0, f"{name} (id)" if name in table else name, cohort.ids)
    return table
