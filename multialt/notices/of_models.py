"""The words for what is noticed in fitting a model and in judging patients. Model files hold these codes."""

from multialt.notices.wording import Wording

_TIGHTEST = "and there are {patients}. The tightest {option} that they support is {tightest:g}."
_RANGE = "(the usual range is {low:.10g} to {high:.10g}{unit})"
_SHIFTED = (
    "{column} has shifted in this table (typically {here:round}, against {there:round}{unit} in training"
)

WORDINGS = {
    "text": Wording("{text}"),
    "no-budget": Wording("The plain majority keeps no error budget: it may call many sick patients healthy."),
    "in-block": Wording("In the block {block:quoted}: {told}"),
    "no-exams": Wording("With these losses an exam never pays, so the rule refers nobody."),
    "textbook-bounds": Wording("The bounds '{bounds}' are the textbook's, and may break the error budget."),
    "rare-disease": Wording(
        "There are only {patients} {among}: the disease may be missed or ruled out in up to "
        "{tightest:.1%} of those who have it, not {budget:.1%}."
    ),
    "too-few": Wording(
        "Nobody can be called {outcome}: a budget of {budget:.1%} needs {needed} {among}, " + _TIGHTEST
    ),
    "zero-budget": Wording(
        "Nobody can be called {outcome}: a budget of 0.0% is beyond any number of {among}, " + _TIGHTEST
    ),
    "no-skill": Wording("No alternative can tell {topic} on held-out patients, so that is never decided."),
    "unskilled": Wording("Out of the vote, with no skill at telling {topic}: {alternatives:list}."),
    "uninformative": Wording(
        "The outcome '{outcome}' is not shown to carry any information: the 95% interval of its likelihood "
        "ratio, {low:.2g} to {high:.3g}, includes 1."
    ),
    # Why a patient cannot be judged. These are parts of a reason.
    "implausible": Wording(
        "{column}: {value:.7g}{unit} is implausible " + _RANGE + ", so check the value and its units"
    ),
    "outside": Wording("{column}: {value:.7g}{unit} is well outside training " + _RANGE),
    "no-longer-constant": Wording(
        "{column} was always {known:list} in training (if that does not matter, use --trust)",
        page="{column} was always {known:list} in training",
    ),
    "rests-on": Wording(
        "plausible values of {kind} tests would overturn the outcome, so measure {columns:list 30}"
    ),
    "all-blank": Wording("every measurement is blank"),
    "likelier-sick": Wording("the evidence leans to healthy, but at this prevalence sick is still likelier"),
    "unlike": Wording("unlike {whom} in training, above all in {columns:list}"),
    "shifted": Wording(_SHIFTED + ")"),
    "other-units": Wording(_SHIFTED + "; it would fit if {way} by about {factor:g}, so check its units)"),
    "shifted-categories": Wording(
        "{column} has shifted in this table ({share:.0%} are {here}; in training the commonest was {there})"
    ),
    "often-blank": Wording("{column} is blank in {here:.0%} of this table, against {there:.0%} in training"),
    # What is said of a whole table.
    "not-judged": Wording("{count:count patient} could not be judged: {cause}."),
    "not-judged-for": Wording("{count:count patient} could not be judged for {column}: {cause}."),
    "shift-advice": Wording(
        "A conclusion that rests on a shifted column is referred. Correct the column or, if the shift is "
        "real, name it with --trust (trust= in Python).",
        page="A conclusion that rests on a shifted column is referred. Correct the column or, if the shift "
        "is real, name it in the trust option.",
    ),
    "shift": Wording("{told}."),
    "keeps-no-rows": Wording("It holds summaries of the cohort, and no patient's row."),
    "keeps-rows": Wording(
        "Patients' rows can be recovered from it ({keepers:list 5}), so share it as you would the cohort."
    ),
    "keeps-tiny-class": Wording(
        "A class of under five patients can be recovered from it, so share it as you would the cohort."
    ),
    "format-1": Wording(
        "This model is from multialt 0.1, so it is guarded by its ranges alone. Fit it again to add the "
        "tests of shift and of resemblance to the healthy."
    ),
}

#: Why patients could not be judged, in a count of them.
CAUSES = {
    "implausible": "the value is implausible",
    "outside": "the value is well outside the training range",
    "no-longer-constant": "it never had this value in training",
    "rests-on": "the outcome rests on a result that is blank or only a limit",
    "all-blank": "every measurement is blank",
    "likelier-sick": "they are likelier sick than healthy at this prevalence",
    "unlike": "it sets them apart from those in training",
    "unseen": "the category was not seen in training",
    "ragged": "the row has the wrong number of cells",
    "often-blank": "it is blank more often than in training",
    **dict.fromkeys(["shifted", "other-units", "shifted-categories"], "it has shifted in this table"),
}
UNREADABLE = "the cell cannot be read"
SICK_OR_HEALTHY = "the sick from the healthy"
#: Our own words that a notice may hold as a value.
PHRASES = frozenset([*CAUSES.values(), SICK_OR_HEALTHY])
