"""The releases that have a name -> what may be said of it. Nothing is said of any other release."""

import re
from collections.abc import Mapping, Set
from itertools import groupby

from torchwhy.history.summary import spans
from torchwhy.lookup.core.names.name_index import Availability
from torchwhy.release_numbers import release_key, series


class Timeline:
    """The releases whose names were recorded for one package, each by PyTorch's number."""

    def __init__(self, package: str, versions: Mapping[str, str]) -> None:
        """`versions` gives the package's own version in each."""
        self._package, self._versions = package, versions
        self.releases = sorted(versions, key=release_key)

    def named(self, releases: Set[str]) -> str:
        row = spans(releases, self.releases)
        if self._package == "torch":
            return f"PyTorch {row}"
        own = re.sub(r"\d+\.\d+", lambda release: self._versions[release[0]], row)
        own = re.sub(r"(\d[\d.]+)(?:,| and| to) \1\b", r"\1", own)  # one may serve two releases
        own = own if " and " in own else " and ".join(own.rsplit(", ", 1))
        return f"{self._package} {own} (for PyTorch {row})"

    def availability(
        self, has: Set[str], unknown: Set[str], *, may_be_older: bool = False
    ) -> Availability | None:
        """`may_be_older`: it was there before the oldest release, so its return is no addition."""
        has = has & set(self.releases)
        lacks = set(self.releases) - has - unknown
        if not (has or lacks):
            return None
        is_complete = len(has) + len(lacks) == len(self.releases)
        if not has:
            found, predicate = "never", f"is in no release of {self.named(lacks)}."
        elif not lacks:
            found, predicate = "always", f"is in every release of {self.named(has)}, as built for"
            predicate += " Linux with CUDA."
        else:
            found, predicate = self._change(has, lacks, is_complete, may_be_older)
        # A release that could not be listed may be the one that has it, or the one that does not.
        found = found if is_complete or found not in ("never", "always") else ""
        only_in = self.named(has) if has and lacks else ""
        return Availability(
            found=found,
            predicate=predicate,
            is_current=self.releases[-1] in has,
            only_in=only_in,
            lacked_by=" ".join(sorted(lacks, key=release_key)),
        )

    def _change(
        self, has: Set[str], lacks: Set[str], is_complete: bool, may_be_older: bool
    ) -> tuple[str, str]:
        known = [release for release in self.releases if release in has or release in lacks]
        rows = [list(row) for _, row in groupby(known, key=has.__contains__)]
        boundaries = [self._boundary(rows[n][-1], rows[n + 1][0]) for n in range(len(rows) - 1)]
        was_there = known[0] in has
        found = "some" if len(rows) > 2 or may_be_older else "removed" if was_there else "added"
        if found != "some" and boundaries[0]:
            return found, f"was {found} in {boundaries[0]}."
        if len(rows) == 3 and not was_there and all(boundaries) and is_complete:
            return found, f"is only in {self.named(has)}."
        return found, f"is in {self.named(has)}, and not in {self.named(lacks)}."

    def _boundary(self, before: str, after: str) -> str:
        """The release that made a change. Empty if it may have been one in between."""
        (major, minor), following = release_key(before), release_key(after)
        if following != (major, minor + 1) and (before, after) != ("1.13", "2.0"):
            return ""
        if self._package == "torch":
            return f"PyTorch {after}"
        old, new = self._versions[before], self._versions[after]
        own = new if series(old) == series(new) else series(new)
        return "" if old == new else f"{self._package} {own} (for PyTorch {after})"
