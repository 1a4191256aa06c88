"""The words for what is noticed in a cohort."""

from multialt.notices.wording import Wording

_TOGETHER = "Such rows are held out together and count as one, which leaves {patients:count patient}."
_LEAK = "If a column is known only after the diagnosis, fit without it: use --ignore, or drop it from X."
_LEAK_IN_USE = "If that is known only after the diagnosis, the model is flattered."
_SUSPECT = (
    "A new patient's outcome may not rest on such a value. Correct typos, empty the cells that mean 'not "
    "done', or set 'ranges' if they are real."
)

WORDINGS = {
    "left-out": Wording("Left out: {parts:list}."),
    "unlabelled": Wording("Left out {count:count row} with no label."),
    "doubtful-class": Wording(
        "The label {label:quoted} is read as a class. Empty those cells if it means that there is no label."
    ),
    "healthy-labels": Wording(
        "The labels {labels:names} are one healthy class, called {name:quoted}.", routine=True
    ),
    "unknown-labels": Wording(
        "The model does not know the label {labels}. Its classes are: {classes:list}. If these are other "
        "names for them, complete this map, save it, and give it with --map:\n\n{start}"
    ),
    "label-codes": Wording("{codes:list} is read as a code for no label. Rename it if it is a class."),
    "rare-categories": Wording(
        "Categories of fewer than five patients are not learnt, in {columns:names 8}, and a new patient with "
        "one is not cleared. To keep them, give the column the role 'categorical'."
    ),
    "split-leak": Wording(
        "Likely leak: together, {columns:names 8} nearly copy the label. " + _LEAK,
        page="Likely leak: together, {columns:names 8} nearly copied the label in training. " + _LEAK_IN_USE,
    ),
    "blank-ids": Wording("Each row with no id is taken for a new patient: row {rows:list 5}."),
    "leak": Wording(
        "Likely leak: the label is nearly copied by {columns:names 5}. " + _LEAK,
        page="Likely leak: in training the label was nearly copied by {columns:names 5}. " + _LEAK_IN_USE,
    ),
    "telling-blanks": Wording(
        "Blanks alone predict the label in {shares:list 5}. The result is flattered if new patients will be "
        "tested differently."
    ),
    "copies": Wording("Copies of earlier rows: {count:count row}, such as row {row}. " + _TOGETHER),
    "near-copies": Wording("Near copies of other rows: {count:count row}, such as row {row}. " + _TOGETHER),
    "runs": Wording("Much like the row before: {count:count row}, such as row {row}. " + _TOGETHER),
    "suspect-cells": Wording(
        "Far from the rest of their column: {cells:list}{more}. " + _SUSPECT, shared="suspect-columns"
    ),
    "suspect-columns": Wording("Some cells of {columns:list 10} are far from the rest. " + _SUSPECT),
}
