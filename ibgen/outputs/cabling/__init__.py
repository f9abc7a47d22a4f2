"""cabling/: the tables for tools and git, and the workbooks for technicians."""

from functools import partial

from ibgen.model.plan import Plan
from ibgen.outputs.cabling.tables import table_files
from ibgen.rendering.files import File

_WORKBOOKS = ("cable-schedule", "patch-panels", "rack-elevations")


def files(plan: Plan) -> list[File]:
    workbooks = (File(f"cabling/{name}.xlsx", partial(_workbook, plan, name)) for name in _WORKBOOKS)
    return [*table_files(plan), File("cabling/kits.csv", partial(_kits, plan)), *workbooks]


def _kits(plan: Plan) -> str:
    from ibgen.outputs.cabling.kits import kits_csv

    return kits_csv(plan)


def _workbook(plan: Plan, name: str) -> bytes:
    from ibgen.outputs.cabling.workbooks import workbook

    return workbook(plan, name)
