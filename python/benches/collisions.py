"""Small jobs beside lifelib: 2,000 collisions of three gliders, each run for 256 generations.

It needs lifelib, and the `lifejump` command on the PATH.
"""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import lifejump as lj
import lifelib

GLIDER = "bo$2bo$3o!"
TURNS = {90: "rcw", 180: "rot180", 270: "rccw"}
RUNS = 7

pick = random.Random(1).randrange
PLANS = [
    (90 * pick(1, 4), pick(8, 20), pick(8, 20), pick(22, 30), pick(-6, 6)) for _ in range(2000)
]


def collisions() -> list[lj.Pattern]:
    g = lj.Pattern(GLIDER)
    return [g | g.rotate(r).shift(x, y) | g.flip("x").shift(u, v) for r, x, y, u, v in PLANS]


def built_by_lifejump() -> list[int]:
    return [collision.advance(256).population for collision in collisions()]


def built_by_lifelib() -> list[int]:
    g = lifelib.load_rules("b3s23").lifetree().pattern(GLIDER)
    built = (g + g(TURNS[r], x, y) + g("flip_x", u, v) for r, x, y, u, v in PLANS)
    return [collision[256].population for collision in built]


def read_by_lifejump(texts: list[str]) -> list[int]:
    command = ["lifejump", "population", "-", "--each", "-g", "256"]
    done = subprocess.run(command, input="".join(texts), capture_output=True, text=True, check=True)
    return [int(line) for line in done.stdout.split()]


def read_by_lifelib(texts: list[str]) -> list[int]:
    tree = lifelib.load_rules("b3s23").lifetree()
    return [tree.pattern(text)[256].population for text in texts]


def timed(job: Callable[[], object]) -> tuple[float, object]:
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def race(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    runs = [(timed(ours), timed(theirs)) for _ in range(RUNS)]
    assert all(a[1] == b[1] for a, b in runs), "the populations differ"
    a, b = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    print(f"{name}: lifejump {a:.3f} s, lifelib {b:.3f} s, {b / a:.1f} times as fast")


def main() -> None:
    lifelib.load_rules("b3s23")  # The first use compiles it.
    texts = [collision.to_text().split("\n", 1)[1] for collision in collisions()]
    race("a loop in Python", built_by_lifejump, built_by_lifelib)
    race("population --each", partial(read_by_lifejump, texts), partial(read_by_lifelib, texts))
    first = [
        sys.executable,
        "-c",
        "import lifejump as lj; lj.Pattern('acorn').advance(10**100).population",
    ]
    starts = [timed(partial(subprocess.run, first, check=True))[0] for _ in range(RUNS)]
    print(f"starting Python, importing and a first answer: {statistics.median(starts):.3f} s")


if __name__ == "__main__":
    main()
