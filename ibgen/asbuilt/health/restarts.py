"""Tell a link that drops from a device that restarted, which takes all of its links down at once."""

from collections import Counter
from collections.abc import Container

from ibgen.asbuilt.health.symptoms import CounterJudge
from ibgen.asbuilt.health.wiring import Connection, Connections


def judge_drops(judge: CounterJudge, wiring: Connections, counted: Container[Connection]) -> list[str]:
    """Weigh the drops that no restart explains, and return the devices that restarted.

    `counted` holds the links whose drops are known, even where there are none.
    """
    excused: Counter[Connection] = Counter()
    lone = set()
    restarted = []
    devices = dict.fromkeys(end.device for link in judge.drops for end in link.ends)
    # A switch's restart also shows on its hosts' links, so switches go first.
    for device in sorted(devices, key=lambda device: device not in wiring.switches):
        links = [link for link in wiring.of_device.get(device, ()) if link in counted]
        ends = [end for link in links for end in link.ends if end.device == device]
        if len({wiring.cage(end) or end for end in ends}) < 2:
            if device not in wiring.switches:
                lone.update(links)
            continue
        drops = sorted(judge.drops[x].value - excused[x] if x in judge.drops else 0 for x in links)
        # One link in ten may have been cabled since.
        if (restarts := drops[len(drops) // 10]) > 0:
            restarted.append(device)
            excused.update(dict.fromkeys(links, restarts))
    for link, count in judge.drops.items():
        judge.weigh(count, link, "lone-drops" if link in lone else "drops", min(excused[link], count.value))
    return restarted
