"""`torchwhy new`."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path

from torchwhy.authoring.draft import check_names, start_draft
from torchwhy.authoring.threads import read_thread
from torchwhy.locations import project_root, shown_path
from torchwhy.terminal import printable


def main(arguments: Namespace) -> int:
    root = project_root(Path.cwd())
    check_names(root, arguments.slug, arguments.topic)  # before anything is fetched
    thread = read_thread(arguments.thread) if arguments.thread is not None else None
    draft = start_draft(root, arguments.slug, arguments.topic, thread)
    for warning in draft.warnings:
        print(printable(f"warning: {warning}"), file=sys.stderr)
    page = shlex.quote(shown_path(draft.page))
    print(f"Started {page}")
    if draft.notes:
        print(f"The thread is in {shown_path(draft.notes)}, which git ignores.")
    print("It holds a working example. Replace that with your own, and run these as you go:")
    print(f"  torchwhy verify --update {page}\n  torchwhy check {page}")
    print("The first runs your code and writes its outputs. The second says what is left to do.")
    return 0
