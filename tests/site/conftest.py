import pytest
from browser import chromium, serving
from playwright.sync_api import expect
from small_site import REPOSITORY, build, copy_project

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def www(tmp_path_factory):
    """A folder, and its address."""
    folder = tmp_path_factory.mktemp("www")
    with serving(folder) as url:
        yield folder, url


@pytest.fixture(scope="session")
def small_project(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="session")
def built(www, small_project):
    """As it is published: under a sub-path, with both addresses, and its walkthroughs run."""
    folder, url = www
    addresses = {"TORCHWHY_SITE_URL": f"{url}sub/path/", "TORCHWHY_REPO_URL": REPOSITORY}
    return build(small_project, folder / "sub/path", addresses | {"TORCHWHY_RUN_NOTEBOOKS": "true"})


@pytest.fixture(scope="session")
def base(built, www):
    return f"{www[1]}sub/path/"


@pytest.fixture(scope="session")
def plain_base(small_project, tmp_path_factory):
    """As `make serve` first shows it: at the root, with no address, and no walkthrough run."""
    folder = tmp_path_factory.mktemp("plain")
    with serving(build(small_project, folder, {"TORCHWHY_RUN_NOTEBOOKS": "false"})) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, base):
    """Opens a page. The test fails on a script error, or a request that leaves the site or fails."""
    contexts, faults, bases = [], [], [base]

    def keep_inside(route):
        if route.request.url.startswith(tuple(bases)) and route.request.method == "GET":
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    def open_page(path="", width=1280, scheme="light", site=base):
        bases.append(site)
        context = browser.new_context(
            viewport={"width": width, "height": 800},
            color_scheme=scheme,
            permissions=["clipboard-read", "clipboard-write"],
        )
        contexts.append(context)
        context.route("**/*", keep_inside)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda response: response.ok or faults.append(response.url))
        page.goto(site + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
