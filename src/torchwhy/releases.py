"""The PyTorch releases that every answer is held to, from environments.toml."""

from torchwhy.environments import CURRENT_NAME, Catalogue, Environment, catalogue
from torchwhy.release_numbers import release_key, series

CURRENT = catalogue().environments[CURRENT_NAME].release
SUPPORTED = tuple(dict.fromkeys(environment.release for environment in catalogue().supported))
OLDEST = SUPPORTED[-1]


def is_supported(release: str) -> bool:
    """A patch release counts: 2.16.1 is supported if 2.16.0 is."""
    return series(release) in map(series, SUPPORTED)


def history_environments(known: Catalogue) -> dict[str, Environment]:
    """Returns the environment in which the history runs each series, newest first.

    It is a supported environment only if the series has no other.
    """
    ordered = sorted(
        known.environments.values(), key=lambda e: (not e.supported, release_key(e.release))
    )
    chosen = {series(environment.release): environment for environment in ordered}
    return {name: chosen[name] for name in sorted(chosen, key=release_key, reverse=True)}
