import pytest

from tests.report.phone import SCREENS, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page. The test fails if the page logs anything, raises, or asks for anything but itself."""
    trouble, contexts = [], []

    def open_page(content, screen="desktop", **options):
        path = tmp_path / f"page{len(contexts)}.html"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        contexts.append(browser.new_context(viewport=SCREENS[screen], offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []
