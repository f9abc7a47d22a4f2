"""Put a change's jobs into steps that keep the working hosts connected."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ibgen.change.compare import Change, DeviceChange, LinkChange
from ibgen.change.jobs import Job, make_jobs
from ibgen.change.traffic import CabledShare, Harm, Member, Traffic
from ibgen.model.graph import LEAF
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import natural

#: A step takes down one in this many of a device's ways out, unless a single job needs more.
_SHARE = 4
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
    #: The devices that get a new name or new settings, which takes no link down.
    retitled: tuple[DeviceChange, ...] = ()
    #: The racks that get a new name.
    racks: tuple[str, ...] = ()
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
    handled = {n for item in change.links for link in (item.old, item.new) if link for n in link.cable_ids}
    relabels = len(change.remarked - handled)
    steps = []
    if renamed or racks or relabels:
        steps.append(Step(number=1, retitled=renamed, racks=racks, relabels=relabels))
    has_work = change.links or change.devices or change.resettled or change.readdressed_hosts
    return _Scheduler(change, steps).run() if has_work else steps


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
        self._do([], self._retires)
        self._prepare()
        self._do([], self._helps)
        while waiting := sorted(
            (job for job in self._ready if job in self._rank), key=self._rank.__getitem__
        ):
            self._do(self._batch(waiting), self._helps)
        self._do([], lambda job: all(self._traffic.level(self._traffic.ends(link)[0]) for link in job.up))
        self._do([], lambda job: True)
        return self._steps

    def _prepare(self) -> None:
        """Mount what has room. The rows that lay cables and load files join this step later."""
        change, before = self._change, len(self._steps)
        retitled = tuple(change.devices_that("reconfigured"))
        self._do([], lambda job: not job.links and job not in self._rank)
        has_work = self._ready or retitled or change.readdressed_hosts or change.resettled
        if len(self._steps) == before and has_work:
            self._steps.append(Step(number=before + 1))
        if len(self._steps) > before:
            self._steps[-1] = replace(self._steps[-1], prepares=True, retitled=retitled)

    def _retires(self, job: Job) -> bool:
        gains = job.up or any(device.new for device in job.devices)
        return not gains and all(self._traffic.is_idle(link, new=False) for link in job.down)

    def _helps(self, job: Job) -> bool:
        """It takes nothing down, and working hosts or other jobs may need it."""
        if job in self._rank:
            return False
        return bool(job.devices) or not all(self._traffic.is_idle(link, new=True) for link in job.up)

    def _rank_of(self, job: Job) -> tuple[object, ...]:
        """Plain removals go last. Going by the upper switch leaves the other spines whole."""
        if not job.down:
            # The switch's links are down already, and its new ones help at once.
            return (False, "", 0, natural(job.devices[0].name), self._order[job])
        link = job.down[0]
        low, high = self._traffic.ends(link)
        return (
            not job.up and not self._reworks_switch(job),
            link.fabric,
            -self._traffic.level(low),
            natural(high),
            self._order[job],
        )

    def _batch(self, waiting: list[Job]) -> list[Job]:
        gentle = [job for job in waiting if not self._isolated_by(job)]
        for batch in self._candidates(gentle):
            if self._is_safe(batch):
                return batch
        first = next((job for job in waiting if self._isolated_by(job)), waiting[0])
        if not self._isolates_only_hosts(first) or self._handles_switch(first):
            return [first]
        # The hosts of one leaf share their outage.
        place = self._rank[first][:-1]
        alike = (job for job in waiting if self._rank[job][:-1] == place and not self._handles_switch(job))
        return [job for job in alike if self._isolates_only_hosts(job)]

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
            if self._rank[job][:3] != self._rank[jobs[0]][:3] or (
                links and links + len(job.down) > _CREW_LINKS
            ):
                break
            if self._handles_switch(job):
                # Switches go one at a time.
                if not links:
                    yield job
                break
            losses = {member: len(lost) for member, lost in self._losses(job).items()}
            if all(not taken[m] or (taken[m] + n) * _SHARE <= self._ways_out[m] for m, n in losses.items()):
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
            member[1]
            for member, links in self._losses(job).items()
            if self._traffic.level(member[1]) <= 1
            and self._traffic.is_all_of(member, links)
            and not all(self._traffic.is_idle(link, new=False) for link in links)
        ]

    def _isolates_only_hosts(self, job: Job) -> bool:
        return {self._traffic.level(device) for device in self._isolated_by(job)} == {0}

    def _is_safe(self, batch: list[Job]) -> bool:
        down, up = self._live_links([*batch, *self._followers(batch, self._helps)])
        harms = self._walk(down, up)[0]
        self._traffic.apply(up, down)
        already = self._harm.unplugged | self._harm.stranded
        offline = set(self._traffic.hosts(already, wholly=True))
        return not any(
            harm.stranded & ~already
            or not offline.issuperset(self._traffic.hosts(harm.unplugged | harm.stranded, wholly=True))
            for harm in harms
        )

    def _walk(self, down: list[IssuedLink], up: list[IssuedLink]) -> tuple[tuple[Harm, Harm], CabledShare]:
        """Carry out a step. Gives the harm in its middle and at its end, and the bandwidth in its middle."""
        self._traffic.apply(down, ())
        middle, bandwidth = self._traffic.harm(), self._traffic.bandwidth()
        self._traffic.apply((), up)
        return (middle, self._traffic.harm()), bandwidth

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

    def _do(self, batch: list[Job], wanted: Callable[[Job], bool]) -> None:
        """Make a step of the batch, or else of the wanted jobs that are ready, and of what follows them."""
        batch = batch or [job for job in self._ready if wanted(job)]
        if not batch:
            return
        jobs = sorted([*batch, *self._followers(batch, wanted)], key=self._order.__getitem__)
        for job in jobs:
            for other in job.unblocks:
                other.waits -= 1
                if not other.waits:
                    self._ready[other] = None
        for job in jobs:
            del self._ready[job]
        harms, bandwidth = self._walk(*self._live_links(jobs))
        self._harm = harms[1]
        ports = [harm.unplugged | harm.stranded for harm in harms]
        offline = {host for mask in ports for host in self._traffic.hosts(mask, wholly=True)}
        degraded = self._traffic.hosts(ports[0] | ports[1], wholly=False)
        self._steps.append(
            Step(
                number=len(self._steps) + 1,
                links=tuple(item for job in jobs for item in job.links),
                devices=tuple(item for job in jobs for item in job.devices),
                bandwidth=bandwidth,
                offline=tuple(sorted(offline, key=natural)),
                degraded=tuple(host for host in degraded if host not in offline),
                stranded=self._traffic.port_names(harms[0].stranded | harms[1].stranded),
            )
        )

    def _live_links(self, jobs: Sequence[Job]) -> tuple[list[IssuedLink], list[IssuedLink]]:
        """Those that go down, and those that come up."""
        down = self._change.live_before(link for job in jobs for link in job.down)
        return down, self._change.live_after(link for job in jobs for link in job.up)
