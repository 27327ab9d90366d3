"""A text that a person wrote -> its question, its other sentences and its code."""

from dataclasses import dataclass

from torchwhy.lookup.core import rules
from torchwhy.lookup.core.reading.cleaning import plain_quotes
from torchwhy.lookup.core.reading.log import Log
from torchwhy.lookup.core.runtime import split_at_spaces


@dataclass(kw_only=True)
class Post:
    # Its title, or else the sentence that asks, or else its first.
    question: str
    # All its sentences, and all else, such as code and what a program printed.
    prose: str
    code: str

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.prose}\n{self.code}"


def read_post(log: Log) -> Post | None:
    """The post, or None if the text is one short question, or only a program or its output."""
    text = rules.ADDRESS.sub(" ", plain_quotes(log.opening).replace("\r", ""))
    is_output = log.errors or log.warnings or log.has_progress or log.text.last_frame
    is_short = len(split_at_spaces(text)) <= rules.QUESTION_WORDS
    if is_short and not is_output and "\n\n" not in text.strip("\n"):
        return None
    # Most pastes are only output, and need not be read line by line.
    if is_output and not rules.AUTHOR.search(text):
        return None
    prose, code, is_fenced = [], [], False
    lines = [line for line in text.split("\n") if line.strip(" \t")]
    for line in lines:
        if line.lstrip(" ").startswith("```"):
            is_fenced = is_fenced != (line.count("```") == 1)
        if not is_fenced and rules.SENTENCE.search(line) and not rules.NOT_PROSE.search(line):
            prose.append(line)
        else:
            code.append(line)
    if not prose or (is_output and not any(map(rules.AUTHOR.search, prose))):
        return None
    question = lines[0] if _is_title(lines[0]) else _sentence_that_asks(prose)
    return Post(question=question, prose="\n".join(prose), code="\n".join(code))


def _is_title(line: str) -> bool:
    is_short = 1 < len(split_at_spaces(line)) <= rules.TITLE_WORDS
    return is_short and not rules.NOT_A_TITLE.search(line)


def _sentence_that_asks(prose: list[str]) -> str:
    sentences = [each for line in prose for each in rules.SENTENCE_END.split(line)]
    telling = [each for each in sentences if not rules.SMALL_TALK.search(each)] or sentences
    chosen = next((each for each in telling if each.endswith("?")), telling[0])
    return " ".join(split_at_spaces(chosen)[: rules.QUESTION_WORDS])
