"""The words for what is noticed in an evaluation or a validation."""

from multialt.notices.wording import Wording

_FOLDS = "There are {count} folds, not {asked}: "

WORDINGS = {
    "sites-not-repeated": Wording("Sites are the folds, so they are not repeated."),
    "time-not-repeated": Wording("Stretches of time are the folds, so they are not repeated."),
    "time-before-sites": Wording(
        "Stretches of time are the folds, so no site is held out. Leave out --time for that."
    ),
    "first-stretch": Wording(
        "The first stretch of time, {count:,} of {total:,} rows, has nothing before it to learn from. It is "
        "not judged, and is in none of the rates."
    ),
    "folds-for-time": Wording(_FOLDS + "new patients come at too few different times."),
    "folds-for-budget": Wording(
        _FOLDS + "the budget needs {needed} {who} to learn from, as the saved model has."
    ),
    "folds-for-class": Wording(_FOLDS + "a class has only {patients} patients to hold out."),
    "folds-for-learning": Wording(
        _FOLDS + "each must leave {patients} patients of every class to learn from."
    ),
    "fold-budget": Wording(
        "The cohort has barely the {needed} {who} that the budget needs. So that folds with fewer decide as "
        "the saved model does, their {option} is up to {budget:.1%}."
    ),
    "barred-folds": Wording(
        "With {folds:list 10} held out, too few patients were left to set a cut-off. So an outcome was "
        "never given there that the model of the whole cohort can give."
    ),
    "shifted-since": Wording("These measurements have shifted since training: {columns:list 10}."),
    "check-units": Wording(
        "Check the units or spellings of {columns:list 10}: many values are implausible or new."
    ),
    "same-cohort": Wording(
        "The model learnt from this very cohort (about {share:.0%} of its training rows are here), so the "
        "figures flatter it. Remove them."
    ),
    "barred-sites": Wording(
        "At {folds:list 10}, a class has too few patients to set a cut-off for the budget, so an outcome was "
        "withheld there."
    ),
    "not-adapted": Wording(
        "At {sites:list 10}, a class has too few patients to adapt to. Some or all there were judged by the "
        "other sites' cut-offs."
    ),
    "late-classes": Wording(
        "The earliest models had never seen {classes:list 10}, and judged those patients all the same."
    ),
    "unseen-classes": Wording(
        "The model never saw {classes:list 10}. Those patients count as sick, and its budget does not cover "
        "them. If that is only another spelling of a label that it knows, correct it."
    ),
    "many-guarded": Wording("{share:.0%} of the patients could not be judged: {causes}."),
    "copied-alternatives": Wording(
        "The alternatives {names:list} are copies of each other on held-out patients, so one hypothesis "
        "has several votes. Remove all but one, or make them differ."
    ),
    "equation-withheld": Wording(
        "The model's equation is not given: it has as many terms as there were patients, so it could give "
        "their rows away. Keep fewer measurements with 'features' or 'select'."
    ),
    "broken-missed": Wording("The budget for missed patients is broken for {places:list 6}."),
    "broken-ruled-out": Wording("The budget for ruling out is broken for {places:list 6}."),
    "broken-false-alarms": Wording("The budget for false alarms is broken for {places:list 6}."),
}
