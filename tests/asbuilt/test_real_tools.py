"""The real discovery tools, on a plan loaded into a private ibsim."""

import pytest

from ibgen.asbuilt.survey import survey_of
from ibgen.asbuilt.verify import verify
from ibgen.outputs._ibsim import build_net, limits, net_file
from ibgen.simulate.programs import Lab, find_programs
from tests.asbuilt.fabrics import case_with
from tests.support import plan_of, program

COMMANDS = (
    "ibnetdiscover",
    "ibnetdiscover -g",
    "ibnetdiscover -f",
    "ibnetdiscover -p",
    "iblinkinfo",
    "iblinkinfo -l",
)


@pytest.mark.parametrize(("case", "names"), [("hdr-sr4", "dgx[1-2]"), ("hdr100-split", "c[01-90]")])
def test_what_the_tools_discover_verifies(case, names, tmp_path):
    program("ibsim")
    plan = plan_of(tmp_path, case_with(case, names))
    net = build_net(plan, "compute")
    (tmp_path / "fabric.net").write_text(net_file(plan, "compute"))
    lab = Lab.at(find_programs(plan.where), tmp_path, 120)
    with lab.simulator("fabric.net", limits(net)):
        for command in COMMANDS:
            tool, *options = command.split()
            dump = lab.output([program(tool), *options], net.nodes[0].id, tool)
            verdict = verify(plan, survey_of([(command, dump)]))
            assert (verdict.findings, verdict.total.good) == ((), len(plan.links)), command
