"""Starts an answer's page. A thread's own prose and code go to notes, never into the page."""

import json
from dataclasses import dataclass
from pathlib import Path

from torchwhy.authoring.checks.files import SLUG
from torchwhy.authoring.example import BODY, DRAFT_MARK, ERRORS_ENTRY
from torchwhy.authoring.threads.messages import Message, anonymous, error_messages
from torchwhy.authoring.threads.thread import Thread
from torchwhy.errors import UsageError
from torchwhy.locations import shown_path
from torchwhy.lookup.bundle import CheckoutBundle
from torchwhy.lookup.core.indexes import Indexes
from torchwhy.lookup.core.lookup import look_up
from torchwhy.lookup.core.reading.log_reader import read_log
from torchwhy.pages.answers import Answer, answers_dir, read_answers
from torchwhy.terminal import printable

_FALLBACK_TOPIC = "general"


@dataclass(frozen=True)
class Draft:
    page: Path
    notes: Path | None
    warnings: list[str]


def check_names(root: Path, slug: str, topic: str | None) -> None:
    if not answers_dir(root).is_dir():
        raise UsageError(f"{root} has no docs/answers; run this in a checkout of the site")
    for kind, name in (("slug", slug), ("topic", topic)):
        if name is not None and (not SLUG.fullmatch(name) or name == "index" or len(name) > 80):
            raise UsageError(
                f"{name!r} is no {kind}: use up to 80 lower-case letters, digits and hyphens, "
                "and not `index`"
            )
    for path in answers_dir(root).rglob("*"):
        if path.is_file() and path.stem.lower() == slug:
            raise UsageError(f"{shown_path(path)} exists; improve it, or choose another slug")


def start_draft(root: Path, slug: str, topic: str | None, thread: Thread | None) -> Draft:
    check_names(root, slug, topic)
    answers = read_answers(root)
    messages = error_messages(thread) if thread else []
    indexes = Indexes(CheckoutBundle(root).load)
    by_slug = {answer.slug: answer for answer in answers}
    warnings, nearest = [], []
    for query in [*(message.text for message in messages), (thread and thread.title) or slug]:
        try:
            found = look_up(read_log(query), indexes)
        except ModuleNotFoundError:
            warnings.append("similar questions were not looked for; install snowballstemmer")
            continue
        nearest += [by_slug[match.slug] for match in found.matches[:1]]
        if found.confident:
            warnings.append(f'{_named(nearest[-1])} already covers "{query}"; improve it instead?')
    if thread:
        citing = [a for a in answers if thread.url and any(s.url == thread.url for s in a.sources)]
        warnings += [f"{_named(answer)} already draws on this thread" for answer in citing]
        if thread.missing_posts:
            warnings.append(f"{thread.missing_posts} of the thread's posts are not in the notes")
        if thread.is_partial:
            warnings.append("this export is one page of the thread; look for further pages")
    if topic is None:
        topic = nearest[0].topic if nearest else _FALLBACK_TOPIC
        warnings.append(f"the topic `{topic}` is a guess; move the file if it is wrong")
    elif not (answers_dir(root) / topic).is_dir():
        warnings.append(f"`{topic}` is a new topic")
    page = answers_dir(root) / topic / f"{slug}.md"
    notes = _write_notes(root, slug, thread) if thread else None
    page.parent.mkdir(exist_ok=True)
    with page.open("x", encoding="utf-8", newline="\n") as file:
        file.write(_front_matter(thread, messages) + BODY)
    return Draft(page, notes, warnings)


def _wording(message: Message) -> list[str]:
    """Returns a thread's message as an entry of `errors`, under a line that says what to do."""
    option = "warns" if message.category.endswith("Warning") else "raises"
    mark = f'{option}="{message.category}"' if message.category else "fails"
    task = f"cause this message with a mistake marked {mark}, or remove it"
    return [f"  # {DRAFT_MARK} {task}", f"  - text: {_quoted(message.text)}"]


def _named(answer: Answer) -> str:
    return shown_path(answer.page.path)


def _quoted(text: str) -> str:
    return json.dumps(printable(text), ensure_ascii=False)  # a JSON string is a YAML string


def _front_matter(thread: Thread | None, messages: list[Message]) -> str:
    title = thread and anonymous(thread.title[:300], thread.people, path="…", name="someone")
    lines = [
        f"title: {_quoted(title or f'{DRAFT_MARK} write the question, as a reader would ask it')}",
        f'label: "{DRAFT_MARK} give a few words for the menu"',
        f'description: "{DRAFT_MARK} give the answer in a sentence or two"',
        "asked_as:",
        f'  - "{DRAFT_MARK} give up to five other ways to ask, one on each line"',
        f"# {DRAFT_MARK} list the messages that lead here, or remove `errors` if there are none",
        "errors:",
        ERRORS_ENTRY,
        *(line for message in messages for line in _wording(message)),
        "sources:" if thread else "sources: []",
    ]
    if thread:
        lines.append(f"  - title: {_quoted(title or 'A forum thread')}")
        lines += [f"    url: {_quoted(thread.url)}"] if thread.url else []
    return "\n".join(["---", *lines, "---", "", ""])


def _write_notes(root: Path, slug: str, thread: Thread) -> Path:
    folder = root / "notes"
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    path, copy = folder / f"{slug}.md", 1
    while path.exists():  # earlier notes may hold the author's own
        copy += 1
        path = folder / f"{slug}-{copy}.md"
    heading = f"# {thread.title or slug}\n\n{thread.url}\n\nOther people's words: never copy them."
    posts = [f"## Post {number}\n\n{post}" for number, post in enumerate(thread.posts, 1)]
    path.write_text(printable("\n\n".join([heading, *posts])) + "\n", encoding="utf-8")
    return path
