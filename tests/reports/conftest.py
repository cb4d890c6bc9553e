import pytest

from tests.support.browser import ENGINES, Browser


@pytest.fixture(scope="package", params=ENGINES)
def started_browser(request):
    browser = Browser(request.param)
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(started_browser):
    """An error in a page's script fails the test, and so does a request for anything but the page."""
    started_browser.errors.clear()
    yield started_browser
    assert started_browser.run("return performance.getEntriesByType('resource').map((each) => each.name)") == []
    assert started_browser.errors == []
