"""`python -m symbolic` is the `symbolic` command."""

from symbolic.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
