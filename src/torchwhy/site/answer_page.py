"""What the site adds around an answer's own text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from torchwhy.pages.answers import Answer
from torchwhy.site.answer_messages import MessageGroup
from torchwhy.site.runnable.answer_notebook import notebook_name
from torchwhy.site.templating import render

_HEADING = re.compile(r'<h2\b[^>]*\bid="([^"]+)"[^>]*>.*?</h2>', re.DOTALL)


@dataclass(frozen=True)
class Addresses:
    """Where the project is published. Each ends in a slash, or is empty if it is unknown."""

    site: str = ""
    repository: str = ""


def report_url(answer: Answer, addresses: Addresses) -> str:
    """Return the address of the form for a wrong answer, with this page named in it."""
    if not addresses.repository:
        return "../../../manual/lookup/#wrong-answer"
    fields = {"template": "wrong-answer.yml", "page": addresses.site + answer.url}
    return f"{addresses.repository}issues/new?{urlencode(fields)}"


def answer_markdown(
    answer: Answer,
    body: str,
    listed: Sequence[MessageGroup],
    related: Sequence[Answer] = (),
    edit_url: str | None = None,
    report: str = "",
) -> str:
    """Return the answer's own text under its title, with its messages, sources and neighbours."""
    return render(
        "answer.md",
        answer=answer,
        body=body,
        messages=listed,
        related=related,
        notebook=notebook_name(answer),
        edit_url=edit_url,
        report_url=report,
        file=answer.page.path.relative_to(answer.page.root).as_posix(),
    )


def with_fix_pointers(html: str, answer: Answer) -> str:
    """Return the page with a link under the heading of each section whose fix lies in another."""
    page = answer.page
    numbers = {id(block): number for number, block in enumerate(page.blocks)}
    pointers = {}
    for section in answer.sections:
        for number in (numbers[id(block)] for block in section.fixes):
            above = [heading for heading in page.headings if heading.position <= number]
            anchor, title = (above[-1].anchor, above[-1].title) if above else ("", "")
            if anchor == section.anchor:
                pointers[anchor] = ""
            else:
                pointer = render("fix_pointer.html", number=number + 1, title=title)
                pointers.setdefault(section.anchor, pointer)
    return _HEADING.sub(lambda found: found[0] + pointers.get(found[1], ""), html)
