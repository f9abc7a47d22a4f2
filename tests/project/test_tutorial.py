import pytest

from tests.project.transcripts import follow
from tests.support import ROOT, program


def test_the_tutorial_shows_what_happens_in_an_empty_folder(tmp_path):
    program("opensm"), program("ibsim")
    follow(ROOT / "docs" / "tutorial.md", tmp_path)


@pytest.mark.parametrize(
    "session",
    ["$ echo one\ntwo\n", "$ echo one\n", "$ seq 3\n...\n2\n", "$ false\n", "$ true\n$ echo $?\n1\n"],
    ids=["other output", "no output", "a lost last line", "a hidden failure", "another status"],
)
def test_a_page_that_shows_something_else_fails(session, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```console\n{session}```\n")
    with pytest.raises(AssertionError):
        follow(page, tmp_path)
