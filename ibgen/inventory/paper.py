"""Read the `project` and `sheets` sections."""

from ibgen.model.paper import Project, SheetSettings
from ibgen.reading.document import Value


def read_project(value: Value) -> Project:
    return Project(
        name=value.get("name", ""),
        customer=value.get("customer", ""),
        purchase_order=value.get("purchase_order", ""),
    )


def read_sheet_settings(value: Value) -> SheetSettings:
    return SheetSettings(
        length_unit=value.get("length_unit", "m"),
        columns=tuple((item.data, item.where) for item in value["columns"].each()),
    )
