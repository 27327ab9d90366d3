"""Hands `Content` and the Markdown extension to MkDocs. No logic of the site's lives here."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from torchwhy.errors import UsageError
from torchwhy.locations import results_dir
from torchwhy.site import notebooks
from torchwhy.site.content import Content
from torchwhy.site.markdown_extension import TorchwhyExtension
from torchwhy.site.templating import render

_log = get_plugin_logger("torchwhy")
_SKIP = re.compile(r'<div data-md-component="skip">.*?</div>', re.DOTALL)


class TorchwhyPlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    def on_config(self, config: MkDocsConfig) -> None:
        root = Path(config.docs_dir).parent
        try:
            self._content = content = Content(root, config.site_url or "", config.repo_url or "")
        except UsageError as error:
            raise PluginError(str(error)) from None
        if problems := [str(each) for page in content.pages.values() for each in page.problems]:
            raise PluginError("\n".join(problems))
        for complaint in content.stored.complaints:
            _log.info(f"{complaint}. Its snippets are shown as not run.")
        config.markdown_extensions.remove("fenced_code")
        self._extension = TorchwhyExtension(root, content.stored, content.history)
        config.markdown_extensions.append(self._extension)  # type: ignore[arg-type]
        config.theme.dirs.insert(0, str(Path(__file__).with_name("theme")))
        config.extra["releases"] = " ".join(content.history.releases)
        config.edit_uri = config.edit_uri if config.repo_url else None
        config.nav = content.navigation(config.nav or [])
        if jupyter := config.plugins.get("mkdocs-jupyter"):
            folder = notebooks.cache_folder(root / "docs", executed=jupyter.config["execute"])
            jupyter.config["cache_dir"] = str(folder)

    def on_serve(self, server: LiveReloadServer, config: MkDocsConfig, **_: object) -> None:
        results = results_dir(Path(config.docs_dir).parent)
        results.mkdir(parents=True, exist_ok=True)
        server.watch(str(results))

    def on_files(self, files: Files, config: MkDocsConfig) -> None:
        for file in files.documentation_pages():
            if file.src_uri in self._content.pages:
                file.content_string = ""  # it has been read, so MkDocs need not parse it again
        for name in self._content.generated_pages:
            files.append(File.generated(config, name, content=""))

    def on_page_markdown(self, markdown: str, page: Page, **_: object) -> str:
        name = page.file.src_uri
        self._extension.page = self._content.pages.get(name)
        if source := self._content.source(name, page.edit_url):
            page.meta.update(source.meta)
            return source.markdown
        return markdown

    def on_page_content(self, html: str, page: Page, config: MkDocsConfig, **_: object) -> str:
        if not page.file.src_uri.endswith(".py"):
            return self._content.html(page.file.src_uri, html)
        source = Path(config.docs_dir, page.file.src_uri)
        download = Path(page.file.abs_dest_path).with_name(f"{source.stem}.ipynb")
        download.parent.mkdir(parents=True, exist_ok=True)
        download.write_bytes(notebooks.as_ipynb(source, page.canonical_url or ""))
        executed = config.plugins["mkdocs-jupyter"].config["execute"]
        return notebooks.page_html(html, source, executed=executed)

    def on_page_context(self, context: object, page: Page, **_: object) -> None:
        self._content.index_page(page.file.src_uri, page.url, page.title or "", page.content or "")

    @event_priority(-50)
    def on_post_page(self, output: str, **_: object) -> str:
        """Return the page with our skip link. The theme's leads past the title and the answer."""
        return _SKIP.sub(render("skip_link.html"), output, count=1)

    def on_post_build(self, config: MkDocsConfig) -> None:
        for name, content in self._content.generated_files():
            path = Path(config.site_dir, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
