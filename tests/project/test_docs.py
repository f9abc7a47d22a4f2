import re
import runpy
import shutil

import pytest

from tests.project.transcripts import follow
from tests.support import ROOT, plan_of, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\b[^\n]*\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    return "".join(blocks(page, "sh") + blocks(page, "console"))


# The tutorial has a test of its own.
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) and page.name != "tutorial.md"],
    ids=lambda page: page.name,
)
def test_the_commands_of_a_page_do_what_it_shows(page, tmp_path):
    if "ibgen simulate" in commands(page):
        program("opensm"), program("ibsim")
    shutil.copytree(ROOT / "inventories", tmp_path / "inventories")
    follow(page, tmp_path)


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(blocks(ROOT / "docs" / "python.md", "python")[0], names)
    assert names["table"].startswith(b"fabric,tier")


def test_the_readmes_inventory_builds(tmp_path):
    assert len(plan_of(tmp_path, blocks(ROOT / "README.md", "yaml")[0]).links) == 512


def test_the_leaf_group_example_has_the_switches_that_the_page_says(tmp_path):
    plan = plan_of(tmp_path, blocks(ROOT / "docs" / "shapes.md", "yaml")[0])
    assert [switch.role for switch in plan.switches.values()] == ["leaf"] * 10 + ["spine"] * 8


def test_the_example_of_two_halls_has_the_links_that_the_page_says(tmp_path):
    plan = plan_of(tmp_path, blocks(ROOT / "docs" / "floor.md", "yaml")[0])
    far = [link for link in plan.links if link.run_m > 180]
    assert len(far) == 128
    assert {link.medium for link in far} == {"single-mode"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_a_section_find_it(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text())
    assert [
        (path, part) for path, part in links if part not in anchors(page.parent / (path or page.name))
    ] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_references_are_current():
    folder = ROOT / "docs" / "reference"
    for name, text in runpy.run_path(str(folder / "generate.py"))["pages"]().items():
        # Line breaks vary with click's version.
        assert (folder / name).read_text().split() == text.split(), "Run `make docs`."
