"""A built site on localhost, and Chromium to look at it. The benchmarks use this too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from scripts.install import system_browser

_NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-quic", "--disable-gpu"]
# Each new context would load the address bar's popups and start a spare renderer. That is half of
# what opening a page costs.
_UNUSED_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
# Chromium heeds only the last --disable-features, so ours repeats Playwright's.
_OFF_IN_PLAYWRIGHT = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning"
)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        # `shutdown` waits for the next poll, which is half a second away by default.
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    flags = [*_NO_BACKGROUND_TRAFFIC, f"--disable-features={_OFF_IN_PLAYWRIGHT},{_UNUSED_FEATURES}"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=system_browser(), args=flags) as browser,
    ):
        yield browser


def requests_from_now(page: Page) -> list[str]:
    """Returns a list that gains the address of each request of the page, or of its workers."""
    addresses: list[str] = []
    page.context.on("request", lambda request: addresses.append(request.url))
    return addresses
