"""What a simulation found."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from ibgen.rendering.templates import render_template
from ibgen.simulate.routes import BusiestLink


@dataclass(frozen=True, kw_only=True)
class Loss:
    """How the rest of a fabric routes without one switch."""

    switch: str
    #: How many other switches it stands for.
    alike: int
    passed: bool
    manager: str
    engine: str | None
    #: The host ports that no cable joins to the manager any more. They are not judged.
    cut_off_ports: int
    unreachable_pairs: int
    credit_loops: int | None
    all_to_all: BusiestLink | None


@dataclass(kw_only=True)
class BootVerdict:
    """One fabric's result, filled in as the simulation goes. None stands for what could not be judged."""

    fabric: str
    manager: str
    standbys: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    switches: int
    host_ports: int
    #: Those that are not a manager's, and so carry the traffic of `ring` and `all_to_all`.
    node_ports: int | None = None
    links: int
    planned_engine: str
    #: The one that stock OpenSM used.
    engine: str | None = None
    #: Ordered pairs of host ports. Until routes are read, no pair is known to be reachable.
    unreachable_pairs: int
    credit_loops: int | None = None
    ring: BusiestLink | None = None
    all_to_all: BusiestLink | None = None
    #: The settings that were read back from the ports and from OpenSM.
    read_back: list[str] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    #: What is worth knowing, but no fault.
    notes: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unproven: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.faults

    def data(self) -> dict[str, object]:
        return {"passed": self.passed, **asdict(self)}

    def text(self, templates: Path | None) -> str:
        return render_template("simulate/verdict.txt.j2", templates, verdict=self)
