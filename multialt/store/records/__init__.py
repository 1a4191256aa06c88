"""Each saved part's fields in the current format. To change one, raise the format and add a migration."""

from multialt.store.records import alternatives, models

_ALL = [*alternatives.RECORDS, *models.RECORDS]
BY_CLASS = {record.cls: record for record in _ALL}
BY_NAME = {record.name: record for record in _ALL if record.name is not None}
