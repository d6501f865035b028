from typing import Any as Trial  # noqa: F401


def trials(*_, **__):
    return iter(())


def prove(_):
    return None


def closed(claim):
    return claim
