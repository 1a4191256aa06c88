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
        "With {folds:list 10} held out, too few patients were left to set a cut-off. More were referred "
        "there, and fewer errors made, than with the model of the whole cohort."
    ),
    "shifted-since": Wording("These measurements have shifted since training: {columns:list 10}."),
    "check-units": Wording(
        "Check the units or spellings of {columns:list 10}: many values are implausible or new."
    ),
    "same-cohort": Wording(
        "The model learnt from this very cohort (about {share:.0%} of its training rows are here), so the "
        "figures flatter it. Remove them."
    ),
    "broken-budget": Wording("The budget for {rate} is broken for {places:list 6}."),
}
