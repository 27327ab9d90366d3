"""The lookup finds the same on the browser's MicroPython as on CPython."""

import json
import random
import shutil

import pytest
from browser import serving
from lookup_book import book
from lookup_cases import ALL_PASTES, FREE_TEXT, LINEAR, STEPS, TRACEBACK
from name_cases import NAME_CASES
from support import ROOT, write

from torchwhy.compact_json import compact_json
from torchwhy.lookup.bundle import bundle
from torchwhy.lookup.core.indexes import FIX_PARTS, Indexes
from torchwhy.lookup.core.lookup import look_up
from torchwhy.lookup.core.matching.slots import SLOT
from torchwhy.lookup.core.names.name_index import NAME_PARTS
from torchwhy.lookup.core.reading.log_reader import read_log
from torchwhy.site.lookup_files import lookup_files, micropython_folder

# The pastes go as JSON, which keeps a NUL or half an emoji as it is.
LOOK_UP_EACH = """async (pastes) => {
  const { lookUp } = await import("./lookup.js");
  const found = [];
  for (const text of JSON.parse(pastes)) found.push(await lookUp("test", text));
  return JSON.stringify(found);
}"""
ODD_CHARACTERS = "\0\t\r\x1b\xa0é中İ\u2028\ufeff\uff21🔥'\"\\$"


@pytest.fixture
def lookup_page(browser, tmp_path):
    """Opens an empty page that lies beside the lookup's files, with these parts of the indexes."""

    def open_page(parts):
        shutil.copytree(
            ROOT / "src/torchwhy/site/theme/assets/lookup", tmp_path, dirs_exist_ok=True
        )
        for name, content in lookup_files(micropython_folder(ROOT), parts):
            write(tmp_path / name, content)
        page.goto(url)
        return page

    with serving(tmp_path) as url, browser.new_page() as page:
        yield open_page


def assert_found_alike(page, parts, pastes):
    in_browser = json.loads(page.evaluate(LOOK_UP_EACH, json.dumps(pastes)))
    indexes = Indexes(lambda name: json.loads(parts[name]))
    for text, found in zip(pastes, in_browser, strict=True):
        assert found == look_up(read_log(text), indexes).to_dict(), ascii(text[:600])


def with_odd_characters(text, chance):
    letters = list(text)
    for _ in range(3):
        letters.insert(chance.randrange(len(letters) + 1), chance.choice(ODD_CHARACTERS))
    return "".join(letters)


def test_both_agree_on_every_rule(lookup_page):
    pastes, chance = [*ALL_PASTES, *NAME_CASES], random.Random(0)
    pastes += [with_odd_characters(paste, chance) for paste in pastes if len(paste) < 2000]
    pastes += [f"🔥 {STEPS}" * 20 + TRACEBACK + FREE_TEXT, "🔥" * 40_000 + LINEAR]
    assert_found_alike(lookup_page(book()), book(), pastes)


def test_both_agree_on_the_real_answers(lookup_page):
    names = ["errors", "questions", *(f"fixes/{n}" for n in range(FIX_PARTS))]
    names += [f"names/{n}" for n in range(NAME_PARTS)]
    parts = {name: compact_json(bundle().load(name)) for name in names}
    index = bundle().load("errors")
    messages = [SLOT.sub("[3, 'é.5']", wording["text"]) for wording in index["wordings"]]
    pastes = [f"torch.Error: {message}" for message in messages[::3]]
    pastes += [message[5:-9] for message in messages[::19]]
    pastes += [answer[key] for answer in index["answers"][::7] for key in ("title", "description")]
    assert_found_alike(lookup_page(parts), parts, pastes)


def test_a_request_is_dropped_when_its_own_box_asks_again(lookup_page):
    found = lookup_page(book()).evaluate(
        """async (line) => {
          const { lookUp } = await import("./lookup.js");
          // Reading all of this would take minutes.
          const log = "KeyError: 1\\n".repeat(3_000_000);
          const asked = [lookUp("paste", log), lookUp("search", "get one batch"), lookUp("paste", line)];
          return (await Promise.all(asked)).map((found) => found && found.matches[0].slug);
        }""",
        LINEAR,
    )
    assert found == [None, "loader", "linear"]
