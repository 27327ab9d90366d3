"""All that the site is made of besides its Markdown: generated files and the navigation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torchwhy.history.files import history_dir
from torchwhy.history.runs import History
from torchwhy.lookup.index.build import build_indexes
from torchwhy.pages.answers import Answer, as_answer, expanded_markdown, is_answer
from torchwhy.pages.model import Page
from torchwhy.pages.reading import find_markdown, read_page
from torchwhy.pages.text import NEWLINE, decode
from torchwhy.results.stored import StoredResults
from torchwhy.site.answer_messages import messages
from torchwhy.site.answer_page import Addresses, answer_markdown, report_url, with_fix_pointers
from torchwhy.site.changes_page import ChangesPage
from torchwhy.site.demand import by_demand, by_label, demand_file, read_demand
from torchwhy.site.downloads import data_name, download_content, download_name
from torchwhy.site.figures import figure_content, figure_name
from torchwhy.site.lookup_files import lookup_files, micropython_folder
from torchwhy.site.page_index import PageIndex
from torchwhy.site.related import related_answers
from torchwhy.site.release_files import files_of_page, fix_warnings
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.runnable.answer_notebook import answer_notebook, notebook_name
from torchwhy.site.runnable.gpu_notebook import gpu_files
from torchwhy.site.snippet_output import SnippetOutput, to_root
from torchwhy.site.status_page import status_page
from torchwhy.site.templating import plain, render
from torchwhy.site.topics import KIND_NAMES, by_kind, group_by_topic
from torchwhy.site.wheel import wheel_files, with_install_line

TOPICS_MARK = "<!-- topics -->"
PASTE_MARK = "<!-- paste box -->"
MOST_ASKED_MARK = "<!-- most asked -->"
ANSWERS_MARK = "Answers"
_MOST_ASKED_AT_HOME = 8
_WIDE = {"hide": ["toc"]}
# From an answer to a page that is no answer, and so is on the site only as HTML.
_OUTWARD_LINK = re.compile(r"(\]\(\.\./\.\./(?!answers/)[\w/-]+?)(?:(?<=/)index\.md|\.md|\.py)\b")


@dataclass(frozen=True)
class PageSource:
    """A page as MkDocs is given it."""

    markdown: str
    # Its front matter, which the theme prints unescaped.
    meta: dict[str, Any]


class Content:
    def __init__(self, root: Path, site_url: str, repo_url: str) -> None:
        self._docs = root / "docs"
        self._addresses = Addresses(*(u and u.rstrip("/") + "/" for u in (site_url, repo_url)))
        self.stored = StoredResults.of_project(root)
        self.history = ReleaseHistory(History.read(history_dir(root)))
        self.pages = {
            path.relative_to(self._docs).as_posix(): read_page(path, root)
            for path in find_markdown([self._docs])
        }
        self._by_name = {name: as_answer(p) for name, p in self.pages.items() if is_answer(p)}
        self.answers = list(self._by_name.values())
        demand = read_demand(demand_file(root))
        self._topics = group_by_topic(self.answers, demand)
        self._asked = [a for a in by_demand(self.answers, demand) if demand.get(a.slug)]
        self._page_index = PageIndex()
        self._micropython = micropython_folder(root)
        self._indexes = build_indexes(self.answers, root)
        self._related = related_answers(self.answers, self._indexes)
        self._messages = {a.slug: messages(a, self.stored, self.history) for a in self.answers}
        self._changes = ChangesPage(self.answers, self.history) if self.history else None
        self.generated_pages = dict(self._generated_pages())

    def navigation(self, written: list[Any]) -> list[Any]:
        """Return mkdocs.yml's `nav`, with the topics in place of its `Answers` entry."""
        topics: list[Any] = ["answers/index.md"]
        for topic in self._topics:
            entries = [
                {plain(a.label or a.title): a.page.path.relative_to(self._docs).as_posix()}
                for _, answers in by_kind(by_label(topic.answers))
                for a in answers
            ]
            topics.append({plain(topic.name): [f"answers/{topic.folder}/index.md", *entries]})
        return [
            {ANSWERS_MARK: topics} if isinstance(entry, dict) and ANSWERS_MARK in entry else entry
            for entry in written
        ]

    def source(self, name: str, edit_url: str | None) -> PageSource | None:
        """Return a page with what the site adds to it, or None for a walkthrough."""
        if name in self.generated_pages:
            return PageSource(self.generated_pages[name], _WIDE)
        if name not in self.pages:
            return None
        page = self.pages[name]
        if answer := self._by_name.get(name):
            meta = {
                "title": plain(answer.title),
                "description": plain(answer.description),
                "group": KIND_NAMES.get(answer.kind, ""),
            }
            listed, related = self._messages[answer.slug], self._related[answer.slug]
            report = report_url(answer, self._addresses)
            markdown = answer_markdown(answer, _body(page), listed, related, edit_url, report)
            return PageSource(markdown, meta)
        body = with_install_line(_body(page), self._docs.parent, self._addresses.site)
        body = body.replace(PASTE_MARK, render("home_box.html"))
        asked = render("answer_links.html", answers=self._asked[:_MOST_ASKED_AT_HOME], root="")
        body = body.replace(MOST_ASKED_MARK, asked)
        cards = render("topic_cards.html", topics=self._topics, base="answers/")
        return PageSource(body.replace(TOPICS_MARK, cards), dict(page.meta))

    def html(self, name: str, html: str) -> str:
        return with_fix_pointers(html, self._by_name[name]) if name in self._by_name else html

    def index_page(self, name: str, url: str, title: str, html: str) -> None:
        """Let the browser find a page. The lookup has its own index of the answers' text."""
        if name in self.generated_pages:
            html = f"<h1>{title}</h1>"  # the rest only repeats the answers
        self._page_index.add(url, title, "" if name in self._by_name else html)

    def _generated_pages(self) -> Iterator[tuple[str, str]]:
        """Yield the name and Markdown of each page that has no file under docs/."""
        topics, changes = self._topics, self._changes
        yield "answers/index.md", render("answers.md", topics=topics, base="")
        for topic in topics:
            yield f"answers/{topic.folder}/index.md", render("topic.md", topic=topic)
        yield "errors.md", render("errors.md", topics=topics, messages=self._messages)
        yield "changes.md", changes.markdown() if changes else render("changes.md", releases="")
        repository = self._addresses.repository
        yield "status.md", status_page(self.answers, self.stored, self.history, repository)

    def generated_files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of each file that is copied to the site as it is."""
        for file, content in lookup_files(self._micropython, self._indexes.parts):
            yield f"assets/lookup/{file}", content
        yield "assets/lookup/pages.json", self._page_index.as_json()
        if self._changes:
            yield from ((f"changes/{name}", content) for name, content in self._changes.files())
            yield (
                "assets/releases/fixes.json",
                fix_warnings(self.answers, self.history, self.stored),
            )
        yield from wheel_files(self._docs.parent, self._indexes)
        listing = render("llms.txt", topics=self._topics, base=self._addresses.site)
        yield "llms.txt", listing.encode()
        for answer in self.answers:
            yield f"{answer.url.rstrip('/')}.md", _published_markdown(answer).encode()
            if notebook := notebook_name(answer):
                yield answer.url + notebook, answer_notebook(answer, self._addresses.site)
        site, repository = self._addresses.site, self._addresses.repository
        yield from gpu_files(self.answers, self.stored, site, repository)
        for page in self.pages.values():
            name = page.path.relative_to(self._docs).with_suffix("")
            folder = name.parent if name.stem == "index" else name
            for file, content in self._files_of(page):
                yield (folder / file).as_posix(), content

    def _files_of(self, page: Page) -> Iterator[tuple[str, bytes]]:
        yield from files_of_page(page, to_root(page.path), self.history, self.stored)
        for number, snippet in enumerate(page.snippets, 1):
            yield download_name(snippet, number), download_content(snippet, number)
            for path in (path for step in snippet.lineage for path in step.data):
                yield data_name(path, number), path.read_bytes()
            yield from SnippetOutput(snippet, self.stored, self.history).files()
            if figure := figure_content(snippet, self.stored):
                yield figure_name(number), figure


def _body(page: Page) -> str:
    """Return the page as it is written, without its front matter."""
    lines = NEWLINE.split(decode(page.source))
    return "\n".join(lines[page.lines[0].number - 1 :]) if page.lines else ""


def _published_markdown(answer: Answer) -> str:
    text = expanded_markdown(answer)
    return _OUTWARD_LINK.sub(lambda found: found[1].rstrip("/") + "/", text)
