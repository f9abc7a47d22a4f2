import os
import subprocess
import sys
from pathlib import Path

import pytest

import ibgen
from tests.support import CASES, ROOT, case_plan, program, unavailable


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_builds_the_published_superpod(tmp_path, source):
    if source == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        package = next(tmp_path.glob("*.whl"))
    else:
        program("git")
        package = (
            f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else unavailable("this is no git checkout")
        )
    pip("install", package, "--target", tmp_path / "site")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "check": True}
    found = subprocess.run(
        [sys.executable, "-c", "import ibgen; print(ibgen.__file__)"], stdout=-1, **options
    )
    assert Path(found.stdout.decode().strip()).is_relative_to(tmp_path)
    subprocess.run([tmp_path / "site" / "bin" / "ibgen", "build", CASES / "h100-4su.yaml"], **options)
    pack = tmp_path / "out" / "h100-4su"
    assert {path.name for path in pack.iterdir()} >= {
        "cabling",
        "labels",
        "order",
        "opensm",
        "report",
        "summary.md",
    }
    path = "cabling/links.csv"
    assert (pack / path).read_bytes() == ibgen.render(case_plan("h100-4su"), [path])[path]


def test_the_public_interface_is_small():
    types = ["Diff", "Finding", "Inspection", "Inventory", "Optimized", "Verification"]
    released = {"InputError", "InternalError", "Plan", "load", "plan", "render"}
    assert set(ibgen.__all__) == released | {"audit", "diff", "optimize", "verify", *types}
    assert [getattr(ibgen, name).__name__ for name in types] == types
    assert not hasattr(ibgen, "Other")
