"""Patterns against a numpy stepper, plain sets and the command line."""

import json
import subprocess
from pathlib import Path

import lifejump as lj
import numpy as np
import pytest


def command(*words):
    done = subprocess.run(["lifejump", *map(str, words), "--json"], capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def step(board, births, survivals, states):
    """One generation of a Generations rule on a torus. With two states it is Life-like."""
    alive = board == 1
    moves = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
    near = sum(np.roll(alive, move, (0, 1)).astype(int) for move in moves)
    lives = np.where(alive, np.isin(near, survivals), (board == 0) & np.isin(near, births))
    return np.where(lives, 1, np.where(board == 0, 0, (board + 1) % states))


RULES = [("B3/S23", [3], [2, 3], 2), ("B36/S23", [3, 6], [2, 3], 2), ("345/2/4", [2], [3, 4, 5], 4)]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rule, births, survivals, states", RULES)
def test_generations_are_those_of_a_numpy_stepper(seed, rule, births, survivals, states):
    random = np.random.default_rng(seed)
    (height, width), generations = random.integers(3, 70, 2), random.integers(1, 40)
    soup = random.integers(0, states, (height, width))
    # A margin that no cell can cross makes the torus as good as the plane.
    margin = generations + 1 if seed % 2 else 0
    board = np.pad(soup, margin)
    rect, ever = (-margin, -margin, *board.shape[::-1]), board > 0
    for _ in range(generations):
        board = step(board, births, survivals, states)
        ever |= board > 0
    start = lj.Pattern.from_array(soup, rule=rule, torus=None if margin else (width, height))
    later = start.advance(generations)
    assert np.array_equal(later.to_array(rect), board)
    assert np.array_equal(start.envelope(generations).to_array(rect), ever)
    assert (later.population, later.generation) == (np.count_nonzero(board), generations)
    assert start.generation == 0 and np.array_equal(start.to_array((0, 0, width, height)), soup)


@pytest.mark.parametrize(
    "text, rule, generations",
    [
        ("gosper-gun", "B3/S23", 10**100),
        ("soup:40x30:5", "B36/S23:K50*,40", 777),
        ("hashsoup:D8_1:k_a", "/2/3", 50),
        ("soup:9x9", "B013/S2", 3),
    ],
)
def test_a_run_is_that_of_the_command_line(text, rule, generations):
    [run] = command("run", text, "--rule", rule, "-g", generations)
    later = lj.Pattern(text, rule=rule).advance(generations)
    assert later.bounds == tuple(map(int, run["bbox"].values()))
    assert later.background_alive == (run.get("background") == "alive")
    assert later.differing == int(run["population"])
    for key in "digest", "generation", "rule", "grid", "states":
        assert str(getattr(later, key)) == str(run[key])


def test_questions_are_answered_as_on_the_command_line():
    acorn, glider = lj.Pattern("acorn"), lj.Pattern("glider")
    copies = acorn.advance(5206).find(glider, orientations=True, phases=True)
    listed = command("find", "acorn", "glider", "-g", 5206, "--orientations", "--phases")
    assert copies == [lj.Match(int(c["x"]), int(c["y"]), c["symmetry"], c["phase"]) for c in listed]
    rows = command("series", "diehard", "-g", 135, "--every", 50)
    assert list(lj.Universe(lj.Pattern("diehard")).series(135, every=50)) == [
        lj.Sample(
            int(row["generation"]),
            int(row["population"]),
            row["bbox"] and tuple(map(int, row["bbox"].values())),
        )
        for row in rows
    ]
    assert acorn.when((5000, 0, 1, 1), 10**6) is None
    for name in "r-pentomino", "lwss", "gosper-gun":
        [verdict], analysis = command("analyze", name), lj.Pattern(name).analyze()
        ours = {key: value for key, value in vars(analysis).items() if value is not None}
        assert set(ours) == set(verdict) - {"pattern"}
        for key in set(ours) - {"growth", "bbox"}:
            # The command quotes integers that can be huge.
            assert str(ours[key]).replace("'", "") == str(verdict[key]).replace("'", "")
    assert analysis.growth == {"cells": 5, "per": 30, "from": 0}
    assert acorn.analyze(100).searched["generation"] == 100


def test_the_objects_are_the_command_s_and_make_up_the_pattern():
    ash = lj.Pattern("r-pentomino").advance(1103)
    objects, rows = ash.objects(), command("objects", "r-pentomino", "-g", "1103")
    keys = set(rows[0]) - {"generation"}
    assert [{key: str(getattr(it, key)) for key in keys} for it in objects] == [
        {key: str(row[key]) for key in keys} for row in rows
    ]
    rest = ash
    for it in objects:
        rest -= it.pattern
    assert (rest.population, sum(it.pattern.population for it in objects)) == (0, 116)
    with pytest.raises(lj.Error, match="has not settled"):
        lj.Pattern("acorn").objects()


def test_the_algebra_is_that_of_sets():
    def cells(pattern):
        return set(map(tuple, pattern.cells().tolist()))

    a, b = lj.Pattern("soup:40x40:1"), lj.Pattern("soup:50x20:2").shift(-9, 13)
    s, t = cells(a), cells(b)
    assert [cells(it) for it in (a | b, a & b, a - b, a ^ b)] == [s | t, s & t, s - t, s ^ t]
    assert cells(b.rotate(-270)) == {(-y, x) for x, y in t}
    assert cells(b.flip("x")) == cells(b.transform("flip-x")) == {(-x, y) for x, y in t}
    assert cells(a.crop(3, 4, 5, 6)) == {(x, y) for x, y in s if 3 <= x < 8 and 4 <= y < 10}
    assert all(((x, 7) in a) == ((x, 7) in s) == a[x, 7] for x in range(-2, 42))
    assert all(row in a and list(row) in a for row in a.cells())
    again = lj.Pattern.from_cells(iter(s))
    assert len({a, again, b}) == 2 and a != b and a != "a" and a and not a - again
    with pytest.raises(AttributeError):
        a.generation = 3


def test_integers_have_any_size():
    far = -(7**6000)
    glider = lj.Pattern.from_cells([(x + far, y) for x, y in lj.Pattern("glider").cells().tolist()])
    assert glider.advance(4 * 10**5000).bounds == (far + 10**5000, 10**5000, 3, 3)
    assert glider.analyze().bbox["x"] == far
    assert glider.tile(10**40, 10**40, (8, 8)).count(glider) == 10**80
    assert "(5001 digits)" in repr(glider.advance(10**5000))


def test_arrays_of_any_layout_come_back_the_same():
    states = np.random.default_rng(1).integers(0, 256, (45, 70))
    for array in states, states.T, states[::-2, 1::3], states.astype(">f4"), states > 128:
        pattern = lj.Pattern.from_array(array, (-5, 2**40), rule="/2/256")
        assert np.array_equal(pattern.to_array((-5, 2**40, *array.shape[::-1])), array)
        assert lj.Pattern.from_cells(pattern.cells(states=True), rule="/2/256") == pattern
    empty = lj.Pattern.from_array(np.zeros((0, 4)))
    assert (empty.bounds, empty.cells().shape, empty.to_array().shape) == (None, (0, 2), (0, 0))
    assert (
        empty == lj.Pattern.from_cells(empty.cells())
        and lj.Pattern("o!").to_array().flags.writeable
    )


def test_files_are_those_of_the_command_line(tmp_path: Path):
    later = lj.Pattern("acorn", rule="LifeHistory", marks=True).advance(99)
    later.save(tmp_path / "a.mc.gz")
    [run] = command("run", tmp_path / "a.mc.gz", "--marks", "-g", 1, "-o", tmp_path / "b.rle")
    loaded = lj.load(tmp_path / "b.rle", marks=True)
    assert (loaded, loaded.generation, loaded.digest) == (later.advance(1), 100, run["digest"])
    assert lj.Pattern(loaded.to_text("mc"), marks=True) == loaded
    with pytest.warns(UserWarning, match="no final !"):
        lj.Pattern("x = 1, y = 1\no", lenient=True)


def test_a_notebook_gets_a_picture():
    for pattern in lj.Pattern("glider"), lj.Pattern("gosper-gun").advance(10**100):
        assert pattern._repr_png_().startswith(b"\x89PNG")
    assert lj.Pattern()._repr_png_() is None


def test_a_series_is_that_of_the_command_line_whatever_is_done_between_its_rows():
    universe, rows = lj.Universe(lj.Pattern("acorn")), []
    for row in universe.series(3000, every=3):
        rows.append(row)
        if row.generation % 900 == 0:
            assert (universe.generation, universe.pattern.bounds) == (row.generation, row.bounds)
    assert rows == [
        lj.Sample(
            int(it["generation"]), int(it["population"]), tuple(map(int, it["bbox"].values()))
        )
        for it in command("series", "acorn", "-g", 3000, "--every", 3)
    ]


def test_the_short_cuts_give_what_a_run_does():
    gun, rect = lj.Pattern("gosper-gun"), (5, -3, 400, 300)
    later = gun.advance(10**9)
    window = gun.window_after(10**9, rect)
    assert (window, window.generation) == (later.crop(*rect), 10**9)
    assert gun.population_after(10**9, rect) == window.population
    assert gun.population_after(10**9) == later.population
    assert gun.population_after(30 << 100_000) == 36 + (5 << 100_000)
    blinking = lj.Pattern("o!", rule="B0/S")
    assert blinking.population_after(1, (-5, -5, 10, 10)) == 91
    with pytest.raises(lj.InputError, match="endless"):
        blinking.population_after(1)
