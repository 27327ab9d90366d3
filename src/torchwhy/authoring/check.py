"""Lints pages. Runs none of their code."""

from collections.abc import Sequence
from functools import cache

from torchwhy.authoring.checks.causes import check_causes, check_fixes, check_mistakes
from torchwhy.authoring.checks.files import check_included_files, check_paths, check_search_files
from torchwhy.authoring.checks.front_matter import check_front_matter
from torchwhy.authoring.checks.links import check_links
from torchwhy.authoring.checks.packages import check_packages
from torchwhy.authoring.checks.python_lint import lint_snippets
from torchwhy.authoring.checks.repeated_causes import check_repeated_causes
from torchwhy.authoring.checks.repeated_messages import check_repeated_messages
from torchwhy.authoring.checks.safety import check_safety
from torchwhy.authoring.checks.snippets import check_outputs, check_snippets_run
from torchwhy.authoring.checks.wordings import check_wordings
from torchwhy.authoring.example import check_example_is_replaced
from torchwhy.history.files import history_dir
from torchwhy.history.runs import History
from torchwhy.pages.answers import answers_dir, as_answer, is_answer
from torchwhy.pages.model import Page, Problem
from torchwhy.pages.reading import find_markdown, read_page
from torchwhy.results.stored import StoredResults


def check_pages(pages: Sequence[Page]) -> list[Problem]:
    """Returns every problem of these pages, sorted by file and line."""
    given = {page.path: page for page in pages}
    # Each of these is read only if a check asks for it.
    page_at = cache(lambda path: given.get(path) or read_page(path))
    results = cache(StoredResults.of_project)
    history = cache(lambda root: History.read(history_dir(root)))

    problems = list(lint_snippets(pages))
    for page in pages:
        if page.problems:
            problems += page.problems
            continue
        problems += check_links(page, page_at)
        problems += check_outputs(page, results)
        problems += check_packages(page)
        if is_answer(page) or page.meta.keys() & {"errors", "asked_as", "sources"}:
            answer = as_answer(page)
            problems += check_front_matter(page)
            problems += check_wordings(answer, results, history)
            problems += check_causes(answer)
            problems += check_fixes(page)
            problems += check_mistakes(answer)
            problems += check_safety(page)
            problems += check_snippets_run(page)
            problems += check_example_is_replaced(page)
    for root in {page.root for page in pages if is_answer(page)}:
        answers = find_markdown([answers_dir(root)])
        sound = [as_answer(page) for page in map(page_at, answers) if not page.problems]
        between_pages = (
            *check_paths(answers, root),
            *check_repeated_messages(sound),
            *check_repeated_causes(sound),
        )
        problems += (problem for problem in between_pages if problem.path in given)
        if all(path in given for path in answers):
            every_page = [page_at(path) for path in find_markdown([root / "docs"])]
            problems += check_included_files(root, every_page)
            problems += check_search_files(root, {path.stem for path in answers})
    return sorted(set(problems), key=lambda problem: (problem.path, problem.line, problem.message))
