"""A generated book. Each section declares its names, and has displays of every theory with fresh numbers."""

from collections.abc import Iterator
from itertools import count, islice
from random import Random
from string import Template

DISPLAYS_IN_A_SECTION = 30
_OPENING = r"""
\section{Topic $number}
Let $$a > 0$$ and $$b > 0$$. Let $$X$$ and $$Y$$ be random variables.
Let $$A \in \mathbb{R}^{d \times d}$$, $$B \in \mathbb{R}^{d \times d}$$,
$$u \in \mathbb{R}^d$$ and $$v \in \mathbb{R}^d$$.
"""
# j, k and m are whole numbers. The others are sums and products of them.
DISPLAYS = {
    "algebra": [
        r"($j $x + $k)($m $x + 1) = $jm $x^2 + $j $x + $km $x + $k",
        r"\frac{$j}{a} + \frac{$k}{b + $m} = \frac{$j b + $jm + $k a}{a (b + $m)}",
        r"\log(a^{$j} b^{$k} e^{$m $x}) = $j \log a + $k \log b + $m $x",
        r"\sum_{i=1}^n ($j ${x}_i + $k) = $j \sum_{i=1}^n ${x}_i + $k n",
    ],
    "calculus": [
        r"\frac{d}{d$x} \left( $j $x^{$k} + e^{$m $x} \right) = $jk $x^{$k - 1} + $m e^{$m $x}",
        r"\int_0^\infty $j $x^{$k} e^{-$m b $x} \, d$x = \frac{$j \cdot $k!}{($m b)^{$k + 1}}",
    ],
    "matrices": [
        r"($j A + $k B)^\top u = $j A^\top u + $k B^\top u",
        r"(u - $j v)^\top (u + $k v) = u^\top u + ($k - $j) u^\top v - $jk v^\top v",
        r"\operatorname{tr}($j A B + $k u v^\top) = $j \operatorname{tr}(B A) + $k v^\top u",
    ],
    "probability": [
        r"\mathbb{E}[$j X + $k Y + $m] = $j \mathbb{E}[X] + $k \mathbb{E}[Y] + $m",
        r"\operatorname{Var}($j X + $k) = $j^2 \left( \mathbb{E}[X^2] - \mathbb{E}[X]^2 \right)",
        r"$j \log p($x, \theta) + $k = $j \log p($x \mid \theta) + $j \log p(\theta) + $k",
    ],
}


def displays(theories: list[str], seed: int = 0) -> Iterator[str]:
    random = Random(seed)
    forms = [Template(form) for theory in theories for form in DISPLAYS[theory]]
    while True:
        j, k, m = random.sample(range(2, 30), 3)
        x = random.choice("xyzw")
        yield random.choice(forms).substitute(x=x, j=j, k=k, m=m, jk=j * k, jm=j * m, km=k * m)


def book(size: int, theories: list[str] | None = None, seed: int = 0) -> str:
    parts, numbers = [], count(1)
    for n, display in enumerate(islice(displays(theories or list(DISPLAYS), seed), size)):
        if n % DISPLAYS_IN_A_SECTION == 0:
            parts.append(Template(_OPENING).substitute(number=next(numbers)))
        parts.append(f"It follows that\n\\[ {display} . \\]\n")
    return "\n".join(parts)
