"""handover/: what the customer gets of the job as it was built. A plan with no field record has none."""

from functools import partial

from ibgen.model.plan import Plan
from ibgen.outputs.handover.tables import TABLES, table_csv
from ibgen.rendering.files import File


def files(plan: Plan) -> list[File]:
    if not (plan.marks or plan.removed_cables):
        return []
    tables = (File(f"handover/{name}.csv", partial(table_csv, plan, name)) for name in TABLES)
    return [File("handover/handover.xlsx", partial(_workbook, plan)), *tables]


def _workbook(plan: Plan) -> bytes:
    from ibgen.outputs.handover.sheets import handover_sheets
    from ibgen.rendering.workbook import workbook_bytes

    return workbook_bytes(handover_sheets(plan))
