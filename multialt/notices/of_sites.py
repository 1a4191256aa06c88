"""The words for taking a model to another site."""

from multialt.notices.wording import Wording

WORDINGS = {
    "recorded-breach": Wording(
        "The budget promises at most {budget:.1%} {rate}, but {value:.1%} was measured{among} when the model "
        "was {event}."
    ),
    "never-measured": Wording("Blank for every local patient, and no longer expected: {columns:list 10}."),
    "differs-locally": Wording(
        "{told}. The adapted model takes it as it is here. If the units or codes differ, convert it with "
        "--map and adapt again: fewer patients will be referred."
    ),
}
