"""`python -m symbolic` is the `symbolic` command."""

from symbolic.cli import launch

if __name__ == "__main__":
    raise SystemExit(launch())
