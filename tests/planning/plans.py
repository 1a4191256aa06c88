"""Quick plans of made-up cohorts."""

from multialt.planning.api import plan
from tests.evaluation.cohorts import made_up

TABLE = made_up({"well": 120, "ill": 100}, gap=2.5, columns=5)


def planned(table=TABLE, **options):
    """Plan with one quick alternative. The class 'well' is the healthy one, if there is one."""
    kind = {"healthy": "well"} if "well" in set(table["truth"]) else {"differential": True}
    return plan(table, **{"target": "truth", "alternatives": ["lda"], "jobs": 1} | kind | options)
