"""Chooses the release of PyTorch that a scan is for."""

from importlib import metadata

from torchwhy.errors import UsageError
from torchwhy.lookup.bundle import indexes
from torchwhy.release_numbers import series


def choose_release(given: str | None) -> tuple[str, str]:
    """Returns the series that was asked for, or else the installed one, or else the newest.

    With it comes a warning, if the installed one cannot be used.
    """
    known = indexes().names.releases()
    if not known:
        raise UsageError("this project has no recorded names; run `make history` first")
    try:
        version = given or metadata.version("torch")
    except metadata.PackageNotFoundError:
        return known[-1], ""
    if series(version) in known:
        return series(version), ""
    unknown = f"the names of PyTorch {version} are not recorded"
    if given:
        raise UsageError(f"{unknown}; give a release from {known[0]} to {known[-1]}")
    return known[-1], f"{unknown}, so this uses {known[-1]}"
