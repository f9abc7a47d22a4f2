import pytest

from tests.report.phone import SCREENS, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def shared_tab(browser):
    """Opening a tab costs more than most tests do."""
    return browser.new_page(offline=True)


@pytest.fixture
def visit(browser, shared_tab, tmp_path_factory):
    """Open a page. The test fails if the page logs anything, raises, or asks for anything but itself.

    A test that changes its tab's settings asks for its `own_tab`, as do any `options`.
    """
    folder = tmp_path_factory.mktemp("pages")
    trouble, pages = [], []

    def on_request(request):
        if not request.url.startswith(pages[-1][1]):
            trouble.append(request.url)

    listeners = {
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error.stack),
        "request": on_request,
    }

    def open_page(content, screen="desktop", own_tab=False, **options):
        path = folder / f"page{len(pages)}.html"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        page = browser.new_context(offline=True, **options).new_page() if own_tab or options else shared_tab
        if page not in dict(pages):
            for event, listener in listeners.items():
                page.on(event, listener)
        pages.append((page, path.as_uri()))
        page.set_viewport_size(SCREENS[screen])
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in dict(pages):
        if page is shared_tab:
            page.evaluate("localStorage.clear()")
            for event, listener in listeners.items():
                page.remove_listener(event, listener)
        else:
            page.context.close()
    assert trouble == []
