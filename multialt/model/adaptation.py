"""Adapt a fitted model to another site. The alternatives stay as they are, and all after them is local."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from multialt.arrays import Ints, groups_of, patients_by_class
from multialt.checks.fingerprints import Fingerprints
from multialt.cohort.cohort import Cohort
from multialt.cohort.labels import unknown_labels
from multialt.config.map_file import MapSource
from multialt.config.settings import BUDGET_OPTIONS, Config
from multialt.errors import CohortError, ConfigError, listed
from multialt.model.fitted import FittedModel
from multialt.model.history import ADAPTED, Event
from multialt.model.local_ground import with_local_categories, without_varying_constants
from multialt.model.outside import Source, read_outside
from multialt.notices import Notice
from multialt.numerics.quantiles import FEWEST_SHARED
from multialt.parallel import one_blas_thread
from multialt.rules.budget import Budget, patients_needed
from multialt.schema.labels import match_label
from multialt.trust.guard import GivenRanges

_MOST_KNOWN = 0.15  # of the local rows may have a double in the first cohort by chance
_SURE = 5.5  # standard errors: a refusal, unlike a warning, must never come by chance


@dataclass(eq=False)
class Adaptation:
    """A model, the local patients as its schema reads them, and what is wanted.

    Attributes
    ----------
    original : FittedModel
    cohort : Cohort
        With the model's schema and classes.
    budget : Budget or None
        None for a rule that keeps none.
    config : Config
        As the cohort was read.
    ranges : dict
        The plausible ranges that the model was given.
    """

    original: FittedModel
    cohort: Cohort
    budget: Budget | None
    config: Config
    ranges: GivenRanges

    @classmethod
    def of(
        cls,
        model: FittedModel,
        parameters: Mapping[str, Any],
        source: Source,
        options: Mapping[str, Any],
        map: MapSource | None,
    ) -> "Adaptation":
        """Read and check the local cohort. `parameters` are those of the model's estimator."""
        config, cohort = read_outside(model, parameters["healthy"], source, options, map)
        changes = {name: options[name] for name in BUDGET_OPTIONS if options.get(name) is not None}
        budget = model.describe().budget
        if budget is None and changes:
            raise ConfigError(f"The model's rule keeps no budget, so {listed(changes)} cannot be changed.")
        budget = budget and budget._replace(**changes)
        cohort = _with_classes_of(model, cohort)
        _refuse_too_few(cohort, model.questions.healthy, budget)
        _refuse_training_rows(model, cohort)
        ranges = {
            name: ends
            for name, ends in (parameters["ranges"] or {}).items()
            if match_label(name, model.schema.names) is not None  # no alternative saw the others
        }
        return cls(model, cohort, budget, config, ranges)

    @cached_property
    def local(self) -> Cohort:
        """The cohort as the adapted model reads it."""
        return with_local_categories(without_varying_constants(self.cohort))

    def model(self, rates: Sequence[dict[str, Any]] = ()) -> FittedModel:
        """The model adapted on every local patient. `rates` are for its record, as in `Event`."""
        cohort = self.local
        model = self.on(np.arange(len(cohort.y)), self.budget)
        kept = [notice for notice in model.origin.warnings if notice.code != "format-1"]
        origin = replace(
            model.origin,
            id=self.config.data.id or model.origin.id,
            target=cohort.target,
            warnings=[*kept, *(notice.shared() for notice in cohort.dependence)],
            local=Fingerprints.of(cohort.values),
        )
        return replace(model, origin=origin).recording(
            Event.today(ADAPTED, cohort, self.config.data.path, rates)
        )

    def on(self, rows: Ints, budget: Budget | None) -> FittedModel:
        """The model adapted on some of the rows, with nothing added to its record."""
        whole = self.local
        original = replace(self.original, schema=whole.schema)
        encoded, y, groups = whole.encoded.take(rows), whole.y[rows], groups_of(whole.groups, rows)
        part = Cohort(whole.schema, encoded, whole.classes, y, groups, whole.rows[rows])
        with one_blas_thread():
            model = original.localised(part, self.ranges, self.config.data.prevalence)
        if budget is not None and budget != original.describe().budget:
            model = model.with_budget(budget)
        return model

    def notices(self) -> list[Notice]:
        """How the site differs from the model's own."""
        original, local = self.original, self.local
        cutoffs_by = original.describe().cutoffs_by
        notices = [
            Notice.of(
                "local-subgroups" if old.name == cutoffs_by else "local-categories",
                [old.name],
                new=new.categories[len(old.categories) :],
                known=old.categories,
            )
            for old, new in zip(original.schema.columns, local.schema.columns, strict=True)
            if old.categories and new.categories and old.categories != new.categories
        ]
        told = {notice.columns[0] for notice in notices}
        shifts = [each.notice for each in original.ground_of(self.cohort.encoded).shifts if not each.blanks]
        notices += [
            Notice.of("local-units", each.columns, told=str(each))
            for each in shifts
            if each.code == "other-units"
        ]
        told |= {notice.columns[0] for notice in notices}
        if moved := [each.columns[0] for each in shifts if each.columns[0] not in told]:
            notices.append(Notice.of("local-shifts", moved))
        if never := np.array(local.schema.names)[local.encoded.blank.all(axis=0)].tolist():
            notices.append(Notice.of("never-measured", never))
        still = {column.name for column in local.schema.constants}
        if varying := [column.name for column in original.schema.constants if column.name not in still]:
            notices.append(Notice.of("varies-here", varying))
        marks = original.origin.local
        if marks is not None and (share := _share_known(marks, self.cohort)) > _MOST_KNOWN:
            notices.append(Notice.of("adapted-before", share=share))
        return notices

    def parameters(self, original: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters of the adapted model's estimator."""
        options = {k: v for k, v in (original["rule_options"] or {}).items() if k not in BUDGET_OPTIONS}
        changed = {"prevalence": self.config.data.prevalence, "id": self.config.data.id or original["id"]}
        if self.budget is not None:
            changed |= self.budget._asdict() | {"rule_options": options or None}
        return dict(original) | changed


def _with_classes_of(model: FittedModel, cohort: Cohort) -> Cohort:
    places = [match_label(label, model.classes.tolist()) for label in cohort.classes]
    if None in places:
        raise CohortError(unknown_labels(cohort.labels, model.classes.tolist()))
    return replace(cohort, classes=model.classes, y=np.array(places)[cohort.y])


def _refuse_too_few(cohort: Cohort, healthy: int | None, budget: Budget | None) -> None:
    """With more than this but too few for the budget, the rule withholds that outcome and says so."""
    counts = np.zeros(len(cohort.classes), dtype=int)
    found = patients_by_class(cohort.y, cohort.groups)
    counts[: len(found)] = found
    if counts.min() >= FEWEST_SHARED:
        return
    place = int(counts.argmin())
    rate = budget and (budget.max_false_alarms if place == healthy else budget.max_missed)
    for_budget = (
        f", and {patients_needed(rate, budget.confidence)} to keep a budget of {rate:.1%}"
        if budget and rate
        else ""
    )
    raise CohortError(
        f"Adapting needs at least {FEWEST_SHARED} local patients of each class{for_budget}. The class "
        f"'{cohort.classes[place]}' has {counts[place]}. Label more patients, or use 'multialt validate' to "
        "see how the model does as it is."
    )


def _share_known(marks: Fingerprints, cohort: Cohort) -> float:
    """About what share of the cohort's rows are among those that left the `marks`."""
    return min(1.0, marks.share_in(cohort.values, _SURE) * marks.rows / len(cohort.y))


def _refuse_training_rows(model: FittedModel, cohort: Cohort) -> None:
    """The alternatives are too sure of their own patients, so cut-offs set on those would miss the sick."""
    share = _share_known(model.origin.fingerprints, cohort)
    if share > _MOST_KNOWN:
        raise CohortError(
            f"The model learnt from about {share:.0%} of these patients, so cut-offs set on them would not "
            "keep the budget. Remove them. To change the budget on the model's own cohort, fit it again."
        )
