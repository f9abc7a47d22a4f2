"""What `optimize` takes and returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ibgen.model.notices import Notice


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """The figures of a design's plan, with every phase built. Hops and losses are the worst fabric's."""

    #: Of the parts that have a price, without spares. None if none has.
    cost: float | None
    unpriced: tuple[str, ...]
    modules: int
    #: Typical, for switches and plugs.
    power_w: float
    cable_m: float
    switches: int
    #: One way, added up over the fabrics.
    bisection_gbps: int
    #: The switches between two node ports: the most, and the mean.
    hops: int
    mean_hops: float
    #: The same for two ports of one rail.
    rail_hops: int
    mean_rail_hops: float
    #: The most that one rack of switches takes down: a share of the node ports, and whole nodes.
    rack_loss_percent: float
    rack_loss_nodes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Bounds:
    """The most that a design may have of each of these figures of `Score`."""

    hops: int | None = None
    mean_hops: float | None = None
    rail_hops: int | None = None
    mean_rail_hops: float | None = None
    rack_loss_percent: float | None = None

    def __post_init__(self) -> None:
        hops = (self.hops, self.mean_hops, self.rail_hops, self.mean_rail_hops)
        if any(most is not None and most < 1 for most in hops):
            raise ValueError("a bound on hops must be at least 1")
        if self.rack_loss_percent is not None and not 0 < self.rack_loss_percent <= 100:
            raise ValueError("the bound on a rack's loss is in percent: above 0, and at most 100")

    def allow(self, figures: Score) -> bool:
        return all(
            getattr(self, name) is None or getattr(figures, name) <= getattr(self, name)
            for name in self.__slots__
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """One design."""

    #: Its shape in words.
    title: str
    figures: Score
    #: It is the inventory as given.
    is_input: bool
    within_bounds: bool
    #: The warnings that the input does not have.
    new_warnings: tuple[Notice, ...]
    #: The inventory and every file that it needs, by their paths in the folder that they go to.
    files: Mapping[str, bytes] = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Optimized:
    """The designs worth choosing between. The input is always among them."""

    #: The chosen one, then the others from the cheapest.
    designs: tuple[Proposal, ...]
    objective: Literal["cost", "modules"]
    #: No layout of the shapes that were tried has fewer modules on this floor.
    least_modules: int
    #: The inventory's name among a design's files.
    inventory_file: str
    #: Sentences on what was held fixed or assumed.
    notes: tuple[str, ...]

    @property
    def chosen(self) -> Proposal:
        """The cheapest within the bounds. Where none is better than the input, the input."""
        return self.designs[0]

    @property
    def given(self) -> Proposal:
        return next(design for design in self.designs if design.is_input)

    @property
    def files(self) -> Mapping[str, bytes]:
        return self.chosen.files
