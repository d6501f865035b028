"""The numbers that points are made of."""

from flint import fmpq


def _numbers(text: str) -> list[fmpq]:
    return [fmpq(*map(int, number.split("/"))) for number in text.split()]


# Values for real and for whole variables. A "plain" point is generic: nothing holds there by coincidence.
STYLES = {
    "small": (_numbers("1 2 3 1/2 1/3 1/4 2/3"), _numbers("1 2 2 3")),
    "plain": (
        _numbers("2/7 3/7 5/11 7/11 4/13 9/13 1/17 2/19 13/7 17/7 23/11 37/11 19/13 43/13"),
        _numbers("2 3 4 5 6 9"),
    ),
    "edge": (_numbers("0 0 1 1 -1 -1 2 -2 1/2 -1/2 3 -3"), _numbers("0 0 1 1 2 3 -1 -2")),
    "wide": (_numbers("-7/3 -10 -2/5 1/100 99/100 3/5 4/3 7/2 12 60 1/10"), _numbers("0 1 3 4 5 6 8 13 -3")),
}
