"""A built fabric with its counters, saved as the files that `verify` and `audit` are given."""

from pathlib import Path

from tests.asbuilt.counters import Counts
from tests.asbuilt.fabrics import Built, run_json
from tests.support import plan_of, run, small, write_inventory

PANELS = small(
    {"names": "dgx[1-6]"}, {"panels": ["leaf-spine"], "leaf": {"model": "qm9700", "down": 6, "up": 6}}
)

#: Received light with one weak lane.
DIM = {"rx": "0.4,0.1,-14.2,0.2"}


class SavedSite:
    """A built fabric in the current folder, with its dump."""

    def __init__(self, inventory, plan=None):
        """`plan` is that of the inventory, if it has been made already."""
        self.plan = plan or plan_of(Path(), inventory)
        write_inventory(Path(), inventory)
        self.built = Built(self.plan)
        self.counts = Counts(self.built)

    def save(self, name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
        return name

    def files(self, form="ibqueryerrors", dump="blocks"):
        counters = getattr(self.counts, form)()
        return self.save("dump.txt", self.built.dump(dump)), self.save("now.txt", counters)

    def verify(self, *options, **forms):
        return run_json("verify", "pod.yaml", *self.files(**forms), *options)

    def optics(self, *arguments):
        return run_json("verify", "pod.yaml", self.save("dump.txt", self.built.dump()), *arguments)

    def since(self, form="ibqueryerrors"):
        return "--since", self.save("before.txt", getattr(self.counts, form)())

    def refused(self, *arguments):
        result = run("verify", "pod.yaml", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr


def cables(data):
    return [set(finding["cables"]) for finding in data["findings"] if finding["kind"] == "unhealthy"]


def of(*links):
    return {cable for link in links for cable in link.cables}


def notes(data):
    return " ".join(data["notes"])
