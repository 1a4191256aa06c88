"""The words for what is noticed in fitting a model and in judging patients. Model files hold these codes."""

from multialt.notices.wording import Wording

_TIGHTEST = "and there are {patients}. The tightest {option} that they support is {tightest:g}."

WORDINGS = {
    "text": Wording("{text}"),
    "no-budget": Wording("The plain majority keeps no error budget: it may call many sick patients healthy."),
    "no-exams": Wording("With these losses an exam never pays, so the rule refers nobody."),
    "textbook-bounds": Wording("The bounds '{bounds}' are the textbook's, and may break the error budget."),
    "rare-disease": Wording(
        "There are only {patients} {among}: the disease may be wrongly ruled out in up to {tightest:.1%} of "
        "those who have it, not {budget:.1%}."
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
        "{column}: {value:.10g} is implausible (the usual range is {low:.10g} to {high:.10g}), so check the "
        "value and its units"
    ),
    "rests-on-blanks": Wording(
        "plausible values of {kind} tests would overturn the outcome, so measure {columns:list 30}"
    ),
    "all-blank": Wording("every measurement is blank"),
}
