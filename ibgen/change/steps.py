"""Put a change's jobs into steps that keep the working hosts connected."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ibgen.change.compare import Change, DeviceChange, LinkChange
from ibgen.change.jobs import Job, make_jobs
from ibgen.change.traffic import CabledShare, Harm, Member, Traffic
from ibgen.model.graph import HOST, LEAF
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import natural

#: A step takes down this share of a device's ways out, unless a single job needs more.
_MOST_LOST = 1 / 4
#: How many single jobs are tried before an outage is accepted.
_ATTEMPTS = 64
#: The links that one crew can move, check and put back in a sitting. A single job may need more.
_CREW_LINKS = 32


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """Its old links all go down, its devices are handled, and then its new links come up."""

    number: int
    links: tuple[LinkChange, ...] = ()
    devices: tuple[DeviceChange, ...] = ()
    #: What gets a new name or new settings, which takes no link down.
    renamed: tuple[DeviceChange, ...] = ()
    renamed_racks: tuple[str, ...] = ()
    reconfigured: tuple[DeviceChange, ...] = ()
    #: How many cables get new labels, and no other work.
    relabels: int = 0
    #: It does everything that needs no outage, and takes no link down.
    prepares: bool = False
    #: While its old links are down.
    bandwidth: CabledShare = field(default_factory=CabledShare)
    #: The working hosts that it has to cut off, because no order of work avoids that.
    offline: tuple[str, ...] = ()
    #: The working hosts that lose some of their ports for a while, and stay connected.
    degraded: tuple[str, ...] = ()
    #: The working ports that have a link, which for a while does not lead everywhere.
    stranded: frozenset[PortName] = frozenset()

    def links_of(self, fabric: str) -> tuple[list[IssuedLink], list[IssuedLink]]:
        """Those that go down, and those that come up. A link may move from one fabric to another."""
        down = [item.old for item in self.links if item.old and item.old.fabric == fabric]
        return down, [item.new for item in self.links if item.new and item.new.fabric == fabric]


def plan_steps(change: Change) -> list[Step]:
    """What retires comes out first, which frees parts. What is new is cabled last, unless a move needs it."""
    # New names come first, so that the later steps can use them.
    renamed = tuple(change.devices_that("renamed"))
    racks = tuple(change.renamed_racks)
    handled = {name for item in change.links for name in item.cable_ids}
    relabels = len(change.with_new_marking - handled)
    steps = []
    if renamed or racks or relabels:
        steps.append(Step(number=1, renamed=renamed, renamed_racks=racks, relabels=relabels))
    has_work = change.links or change.devices or change.fabrics_with_new_settings or change.readdressed_hosts
    return _Scheduler(change, steps).run() if has_work else steps


class _Rank(NamedTuple):
    """The order of the jobs that take links down. A step's jobs are all of one `group`."""

    #: Whether it only removes, its fabric, and its tier from the top down.
    group: tuple[bool, str, int]
    upper_switch: tuple[str | int, ...]
    order: int


class _Scheduler:
    def __init__(self, change: Change, steps: list[Step]) -> None:
        self._change = change
        self._traffic = Traffic(change)
        live = change.live_before(change.old.links.values())
        self._ways_out = Counter(member for link in live for member in self._traffic.senders(link))
        jobs = make_jobs(change)
        self._order = {job: index for index, job in enumerate(jobs)}
        self._rank = {job: self._rank_of(job) for job in jobs if job.down or self._reworks_switch(job)}
        self._ready = dict.fromkeys(job for job in jobs if not job.waits)
        self._steps = steps
        self._harm = Harm()

    def run(self) -> list[Step]:
        self._do_ready(self._retires)
        self._prepare()
        self._do_ready(self._helps)
        while waiting := [job for job in self._ready if job in self._rank]:
            waiting.sort(key=self._rank.__getitem__)
            self._do(self._batch(waiting), self._helps)
        self._do_ready(self._joins_only_switches)
        self._do_ready(lambda job: True)
        return self._steps

    def _prepare(self) -> None:
        """Mount what has room. The rows that lay cables and load files join this step later."""
        change, before = self._change, len(self._steps)
        reconfigured = tuple(change.devices_that("reconfigured"))
        self._do_ready(lambda job: not job.links and job not in self._rank)
        has_work = self._ready or reconfigured or change.readdressed_hosts or change.fabrics_with_new_settings
        if len(self._steps) == before and has_work:
            self._steps.append(Step(number=before + 1))
        if len(self._steps) > before:
            self._steps[-1] = replace(self._steps[-1], prepares=True, reconfigured=reconfigured)

    def _retires(self, job: Job) -> bool:
        gains = job.up or any(device.new for device in job.devices)
        return not gains and all(self._traffic.was_idle(link) for link in job.down)

    def _helps(self, job: Job) -> bool:
        """It takes nothing down, and working hosts or other jobs may need it."""
        if job in self._rank:
            return False
        return bool(job.devices) or not all(self._traffic.will_be_idle(link) for link in job.up)

    def _joins_only_switches(self, job: Job) -> bool:
        lower_ends = (self._traffic.ends(link)[0] for link in job.up)
        return all(self._traffic.level(device) != HOST for device in lower_ends)

    def _rank_of(self, job: Job) -> _Rank:
        """Plain removals go last. Going by the upper switch leaves the other spines whole."""
        if not job.down:
            # The switch's links are down already, and its new ones help at once.
            return _Rank((False, "", 0), natural(job.devices[0].name), self._order[job])
        link = job.down[0]
        low, high = self._traffic.ends(link)
        only_removes = not job.up and not self._reworks_switch(job)
        return _Rank((only_removes, link.fabric, -self._traffic.level(low)), natural(high), self._order[job])

    def _batch(self, waiting: list[Job]) -> list[Job]:
        gentle = [job for job in waiting if not self._isolated_by(job)]
        for batch in self._candidates(gentle):
            if self._is_safe(batch):
                return batch
        first = next((job for job in waiting if self._isolated_by(job)), waiting[0])
        if not self._isolates_only_hosts(first) or self._handles_switch(first):
            return [first]
        # The hosts of one leaf share their outage.
        group, leaf, _ = self._rank[first]
        alike = (
            job for job in waiting if (self._rank[job].group, self._rank[job].upper_switch) == (group, leaf)
        )
        return [job for job in alike if not self._handles_switch(job) and self._isolates_only_hosts(job)]

    def _handles_switch(self, job: Job) -> bool:
        return any(device.old and self._traffic.level(device.name) >= LEAF for device in job.devices)

    def _reworks_switch(self, job: Job) -> bool:
        return any(device.interrupts and self._traffic.level(device.name) >= LEAF for device in job.devices)

    def _candidates(self, jobs: list[Job]) -> Iterator[list[Job]]:
        batch = list(self._within_share(jobs))
        while len(batch) > 1:
            yield batch
            batch = batch[: len(batch) // 2]
        yield from ([job] for job in jobs[:: len(jobs) // _ATTEMPTS + 1])

    def _within_share(self, jobs: list[Job]) -> Iterator[Job]:
        """The jobs like the first that, together, leave every device most of its ways out."""
        taken: Counter[Member] = Counter()
        links = 0
        for job in jobs:
            is_full = links > 0 and links + len(job.down) > _CREW_LINKS
            if is_full or self._rank[job].group != self._rank[jobs[0]].group:
                break
            if self._handles_switch(job):
                # Switches go one at a time.
                if not links:
                    yield job
                break
            losses = {member: len(lost) for member, lost in self._losses(job).items()}
            if all(not taken[m] or taken[m] + n <= _MOST_LOST * self._ways_out[m] for m, n in losses.items()):
                taken.update(losses)
                links += len(job.down)
                yield job

    def _losses(self, job: Job) -> dict[Member, list[IssuedLink]]:
        losses = defaultdict(list)
        for link in self._change.live_before(job.down):
            for member in self._traffic.senders(link):
                losses[member].append(link)
        return losses

    def _isolated_by(self, job: Job) -> list[str]:
        """The working hosts and leaves whose every way out the job takes down."""
        return [
            device
            for (fabric, device), links in self._losses(job).items()
            if self._traffic.level(device) <= LEAF
            and self._traffic.is_all_of((fabric, device), links)
            and not all(map(self._traffic.was_idle, links))
        ]

    def _isolates_only_hosts(self, job: Job) -> bool:
        return {self._traffic.level(device) for device in self._isolated_by(job)} == {HOST}

    def _is_safe(self, batch: list[Job]) -> bool:
        down, up = self._live_links([*batch, *self._followers(batch, self._helps)])
        middle, end, _ = self._walk(down, up)
        self._traffic.apply(down=up, up=down)  # It was only a trial.
        offline = self._traffic.hosts_with_all(self._harm.ports)
        return not any(
            harm.stranded & ~self._harm.ports or self._traffic.hosts_with_all(harm.ports) - offline
            for harm in (middle, end)
        )

    def _walk(self, down: list[IssuedLink], up: list[IssuedLink]) -> tuple[Harm, Harm, CabledShare]:
        """Carry out a step. Gives the harm in its middle and at its end, and the bandwidth in its middle."""
        self._traffic.apply(down, ())
        middle, bandwidth = self._traffic.harm(), self._traffic.bandwidth()
        self._traffic.apply((), up)
        return middle, self._traffic.harm(), bandwidth

    def _followers(self, batch: Sequence[Job], wanted: Callable[[Job], bool]) -> list[Job]:
        """The wanted jobs that have nothing left to wait for, once the batch and each other are done."""
        freed: Counter[Job] = Counter()
        done = list(batch)
        for job in done:
            for other in job.unblocks:
                freed[other] += 1
                if freed[other] == other.waits and wanted(other):
                    done.append(other)
        return done[len(batch) :]

    def _do_ready(self, wanted: Callable[[Job], bool]) -> None:
        if batch := [job for job in self._ready if wanted(job)]:
            self._do(batch, wanted)

    def _do(self, batch: list[Job], wanted: Callable[[Job], bool]) -> None:
        """Make a step of the batch, and of the wanted jobs that it frees."""
        jobs = sorted([*batch, *self._followers(batch, wanted)], key=self._order.__getitem__)
        for job in jobs:
            for other in job.unblocks:
                other.waits -= 1
                if not other.waits:
                    self._ready[other] = None
        for job in jobs:
            del self._ready[job]
        middle, end, bandwidth = self._walk(*self._live_links(jobs))
        self._harm = end
        offline = self._traffic.hosts_with_all(middle.ports) | self._traffic.hosts_with_all(end.ports)
        degraded = self._traffic.hosts_with_any(middle.ports | end.ports) - offline
        self._steps.append(
            Step(
                number=len(self._steps) + 1,
                links=tuple(item for job in jobs for item in job.links),
                devices=tuple(item for job in jobs for item in job.devices),
                bandwidth=bandwidth,
                offline=tuple(sorted(offline, key=natural)),
                degraded=tuple(sorted(degraded, key=natural)),
                stranded=self._traffic.port_names(middle.stranded | end.stranded),
            )
        )

    def _live_links(self, jobs: Sequence[Job]) -> tuple[list[IssuedLink], list[IssuedLink]]:
        """Those that go down, and those that come up."""
        down = self._change.live_before(link for job in jobs for link in job.down)
        return down, self._change.live_after(link for job in jobs for link in job.up)
