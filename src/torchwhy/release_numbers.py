"""Reading a release's number. Unlike `releases`, this needs no tomllib, which Python 3.10 lacks."""


def series(release: str) -> str:
    """Returns the minor release that a version belongs to: "2.6" for "2.6.0"."""
    return ".".join(release.split(".")[:2])


def release_key(release: str) -> tuple[int, ...]:
    """Returns a key for sorting, by which 2.9 comes before 2.10."""
    return tuple(map(int, release.split(".")))
