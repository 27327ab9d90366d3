"""The project's own answers, read once for all the tests in a process."""

from functools import cache

from support import ROOT

from torchwhy.pages.answers import read_answers


@cache
def real_answers():
    return tuple(read_answers(ROOT))
