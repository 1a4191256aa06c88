"""The words for what is noticed in planning a study."""

from multialt.notices.wording import Wording

_NO_YAML = "There is no panel.yaml: "

WORDINGS = {
    "panel-failed": Wording("The panel of {size:count measurement} could not be tried. {problem}"),
    "share-failed": Wording("The learning curve has no point for {share:.0%} of the patients. {problem}"),
    "panel-has-objects": Wording(
        _NO_YAML + "the settings hold a Python object, which YAML cannot. Use the result's `config`."
    ),
    "panel-too-wide": Wording(
        _NO_YAML + "it would have too many columns to ignore. Save the panel's columns and the target as a "
        "table of their own, and fit that."
    ),
}
