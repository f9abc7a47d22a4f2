"""What a host's own tools print."""

from pathlib import Path

FOUR_HOSTS = Path(__file__).with_name("four-hosts.yaml")
#: A DGX H100's adapters by GPU, and their rates when all is well.
RAILS = dict(enumerate(f"mlx5_{n}" for n in (0, 3, 4, 5, 6, 9, 10, 11)))
GOOD = dict.fromkeys(RAILS.values(), 400)


def ibstat(rates, ethernet=(), guids=None):
    """A rate of 0 is a port that is down."""
    return "".join(
        f"CA '{hca}'\n\tCA type: MT4129\n\tNumber of ports: 1\n\tPort 1:\n"
        f"\t\tState: {'Active' if rate else 'Down'}\n\t\tPhysical state: {'LinkUp' if rate else 'Polling'}\n"
        f"\t\tRate: {rate or 40}\n\t\tPort GUID: 0x{(guids or {}).get(hca, 0):016x}\n"
        f"\t\tLink layer: {'Ethernet' if hca in ethernet else 'InfiniBand'}\n"
        for hca, rate in rates.items()
    )


def topo(near, path="PXB", separator="\t"):
    """`near` gives each GPU's nearest HCA. NICs are numbered in the order of their names as text."""
    hcas = sorted(near.values())
    columns = [*(f"GPU{gpu}" for gpu in near), *(f"NIC{n}" for n in range(len(hcas)))]
    lines = ["\t\x1b[4m" + "\t".join(columns) + "\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\x1b[0m"]
    for gpu, hca in near.items():
        cells = [" X " if other == gpu else "NV18" for other in near]
        cells += [path if other == hca else "SYS" for other in hcas]
        lines.append(f"GPU{gpu}\t{separator.join(cells)}\t0-55\t0\t\tN/A")
    lines += [
        "",
        "Legend:",
        "  X    = Self",
        "NIC Legend:",
        *(f"  NIC{n}: {hca}" for n, hca in enumerate(hcas)),
    ]
    return "\n".join(lines) + "\n"
