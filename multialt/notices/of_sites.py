"""The words for taking a model to another site."""

from multialt.notices.wording import Wording

WORDINGS = {
    "recorded-breach": Wording(
        "The budget promises at most {budget:.1%} {rate}, but {value:.1%} was measured{among} when the model "
        "was {event}."
    ),
    "never-measured": Wording("Blank for every local patient, and no longer expected: {columns:list 10}."),
    "local-categories": Wording(
        "The model never learnt {new:list} in {column}. The adapted model accepts it, and has "
        "nothing to weigh it by. If it is another name for {known:list}, say so with --map and adapt again."
    ),
    "local-subgroups": Wording(
        "The model had no cut-offs for {new:list} in {column}, and now gets them. If it is another name for "
        "{known:list}, say so with --map and adapt again."
    ),
    "varies-here": Wording(
        "Constant in the model's own cohort but not here, so the adapted model neither weighs nor guards "
        "it: {columns:list 10}. If it bears on the diagnosis, fit a new model on the local patients."
    ),
    "adapted-before": Wording(
        "The model was already adapted on about {share:.0%} of these patients, so its rates before adapting "
        "again are not held out."
    ),
    "map-categories": Wording(
        "If these categories are other spellings of the model's, complete this map, save it, and give it "
        "with --map:\n\n{start}\n"
    ),
    "local-units": Wording("{told}. Convert it with --map and adapt again, and fewer will be referred."),
    "local-shifts": Wording(
        "Unlike the model's own cohort, and now taken as they are here: {columns:list 10}."
    ),
}
