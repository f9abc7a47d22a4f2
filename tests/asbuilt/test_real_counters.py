"""Error counters that are set in a private ibsim, and read by the real tools."""

from ibgen.outputs._ibsim import build_net, limits, net_file
from ibgen.simulate.programs import Lab, find_programs
from tests.asbuilt.fabrics import case_with, run_json
from tests.support import plan_of, program


def test_the_real_tools_lead_to_exactly_the_cables_with_errors(tmp_path):
    program("ibsim")
    plan = plan_of(tmp_path, case_with("hdr100-split", "c[01-90]"))
    net = build_net(plan, "compute")
    at_host, at_both, busy = (plan.links[n] for n in (4, 61, 20))
    uplink = plan.links[-3]

    def place(port):
        node, number = net.places[port.device, "" if port.socket else port.label]
        return node, port.ib_port if port.socket else number

    counts = [
        (at_host.a, "SymbolErrorCounter=5000"),
        (at_both.a, "PortRcvErrors=300"),
        (at_both.b, "LinkErrorRecoveryCounter=40"),
        (uplink.b, "LinkDownedCounter=9"),
        (busy.b, "PortXmitWait=90000"),
        (busy.b, "PortXmitDiscards=700"),
    ]
    commands = "".join(
        f'do PerformanceSet "{place(port)[0].id}"[{place(port)[1]}] PortCounters.{count}\n'
        for port, count in counts
    )
    (tmp_path / "fabric.net").write_text(f"{net_file(plan, 'compute')}\n{commands}")
    lab = Lab.at(find_programs(plan.where), tmp_path, 120)

    def saved(name, tool, *options):
        lab.output([program(tool), *map(str, options)], net.nodes[0].id, name)
        return tmp_path / f"{name}.out"

    with lab.simulator("fabric.net", limits(net)):
        saved("opensm", "opensm", "-o", "-f", "opensm.log")
        dump = saved("dump", "ibnetdiscover")
        errors = saved("errors", "ibqueryerrors", "--skip-sl")
        wordy = saved("wordy", "ibqueryerrors", "--skip-sl", "--report-port", "--data")
        lid = dump.read_text().split(f'"{place(uplink.b)[0].id}"\t')[1].split(" lid ")[1].split()[0]
        one_port = saved("port", "perfquery", lid, uplink.b.ib_port)

    def cables(*files):
        data = run_json("verify", tmp_path / "pod.yaml", dump, *files)
        found = [(finding["kind"], *finding["cables"]) for finding in data["findings"]]
        return found, data["health"]["checked"]

    expected = [("unhealthy", *link.cables) for link in (at_host, at_both, uplink)]
    assert cables(errors) == cables(wordy) == (expected, len(plan.links))
    assert cables(one_port) == (expected[2:], 1)
    assert cables(wordy, "--since", errors) == ([], len(plan.links))
    assert [finding["kind"] for finding in run_json("audit", dump, errors)["findings"]].count(
        "unhealthy"
    ) == 3
