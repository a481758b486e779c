"""Editing, pictures, soup searches, and the command that comes with the package."""

import random
import subprocess
import sys
import sysconfig
from pathlib import Path

import lifejump as lj
import pytest

GLIDER = lj.Pattern("glider")


def command(*words):
    words = [sys.executable, "-m", "lifejump", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def states(pattern):
    return {(x, y): state for x, y, state in pattern.cells(states=True).tolist()}


def test_edits_do_what_they_do_to_a_dictionary():
    chance = random.Random(1)

    def scatter(lowest):
        place = lambda: (chance.randrange(-9, 40), chance.randrange(-5, 5))  # noqa: E731
        return {place(): chance.randrange(lowest, 4) for _ in range(chance.randrange(1, 150))}

    for _ in range(40):
        a, b, changes = scatter(1), scatter(1), scatter(0)
        p, q = (lj.Pattern(rule="345/2/4").set(it) for it in (a, b))
        assert states(p.set(changes)) == {at: it for at, it in (a | changes).items() if it}
        left, top, width, height = q.bounds
        box = {(left + x, top + y) for x in range(width) for y in range(height)}
        outside = {at: it for at, it in a.items() if at not in box}
        assert states(p.paste(q, mode="copy")) == outside | b
        assert q <= p.paste(q) and p.crop(p.bounds) == p and not p < p
        assert (p <= p.paste(q)) == (a.items() <= (a | b).items())


def test_setting_is_about_the_true_cells_of_the_grid():
    assert states(lj.Pattern(torus=(5, 4)).set({(-1, 9): 1})) == {(4, 1): 1}
    alive = lj.Pattern(rule="B0/S8").set({(0, 0): 0, (1, 0): 1})
    assert (alive[0, 0], alive[1, 0], alive.differing) == (0, 1, 1)
    assert GLIDER <= alive and not GLIDER.shift(-1, 0) <= alive and not alive <= GLIDER


def test_rules_marks_and_generations_change_alone():
    torus = GLIDER.with_rule("B36/S23:T8,8").with_rule("B3/S23").with_generation(10**30)
    assert (torus, torus.rule, torus.grid, torus.generation) == (GLIDER, "B3/S23", "T8,8", 10**30)
    plain = GLIDER.with_rule("LifeHistory").advance(9).without_marks()
    assert (plain, plain.rule) == (GLIDER.advance(9), "B3/S23")
    assert GLIDER.advance(15).advance(-10).generation == 5
    assert lj.Pattern().crop(lj.Pattern().bounds) == lj.Pattern()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: GLIDER.set({(0, 0): 2}), "state 2"),
        (lambda: GLIDER.set({(0, 0): -1}), "0 to 255"),
        (lambda: GLIDER.with_rule("B3/S23:P9,9").set({(9, 0): 1}), "outside"),
        (lambda: GLIDER.with_rule("LifeHistory").advance(9).with_rule("Life"), "without_marks"),
        (lambda: GLIDER.with_rule("B0/S").with_generation(1), "odd"),
        (lambda: GLIDER.paste(GLIDER, mode="over"), "mode"),
        (lambda: lj.Pattern("acorn").period, "move apart"),
        (lambda: lj.Pattern("diehard").apgcode, "dies"),
        (lambda: GLIDER.with_rule("B3/S23:T8,8").apgcode, "plane"),
        (lambda: lj.Pattern("gosper-gun").advance(-1), "backwards"),
        (lambda: GLIDER.show(scale=0), "scale"),
        (lambda: GLIDER.show(scale=2, size=(9, 9)), "size="),
        (lambda: GLIDER.show(frames=10**9), "frames"),
        (lambda: GLIDER.save("a.rle", frames=3), "frames= is for an image"),
        (lambda: lj.census(symmetry="C5"), "no symmetry"),
        (lambda: lj.census(rule="B9"), "B9"),
        (lambda: lj.census(seeds=[1]) + lj.census("B36/S23", seeds=[1]), "cannot be added"),
    ],
)
def test_refusals_name_their_cause(call, cause):
    with pytest.raises(lj.InputError, match=cause) as refusal:
        call()
    assert "--" not in str(refusal.value) and "::" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "keywords", "options"),
    [
        ("a.png", {"scale": 1 / 2, "theme": "light"}, "--scale 1:2 --theme light"),
        ("a.svg", {"frames": 3, "grid": True}, "--frames 3 --grid-lines"),
        (
            "a.gif",
            {"frames": 9, "step": 2, "rect": (0, 0, 40, 20)},
            "--frames 9 --step 2 --rect 0,0,40,20",
        ),
    ],
)
def test_pictures_are_those_of_the_command(tmp_path, name, keywords, options):
    gun, path = lj.Pattern("gosper-gun"), tmp_path / name
    command("render", "gosper-gun", "-o", path, *options.split())
    expected = path.read_bytes()
    path.unlink()
    gun.save(path, **keywords)
    assert path.read_bytes() == expected == gun.show(format=name[2:], **keywords).data


def test_a_film_that_is_stopped_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "a.gif"
    path.write_text("old")
    with pytest.raises(lj.TimeLimitError, match="timeout="):
        lj.Pattern("soup:2000x2000").save(path, frames=9999, step=50, timeout=0.1)
    assert [it.read_text() for it in tmp_path.iterdir()] == ["old"]


def test_a_census_is_that_of_the_command_however_it_is_sharded():
    whole = lj.Census.from_json(command("analyze", "hashsoup:D2_+1:k_a:0..59", "--total", "--json"))
    shards = [range(59, 0, -2), [0], range(2, 60, 2)]
    assert sum(lj.census(symmetry="D2_+1", prefix="k_a", seeds=it) for it in shards) == whole
    young = lj.census(symmetry="D2_+1", prefix="k_a", seeds=range(60), generations=300)
    assert young.unresolved and young.retry() == whole
    assert whole["block"] == whole.counts["xs4_33"] > 0 == whole["nothing"]
    with pytest.raises(lj.TimeLimitError):
        lj.census(seeds=range(10**15), timeout=0.1)


def test_the_package_installs_the_command():
    program = Path(sysconfig.get_path("scripts")) / "lifejump"
    assert subprocess.check_output([program, "population", "acorn", "-g", "5206"]) == b"633\n"
    assert subprocess.run([sys.executable, "-m", "lifejump", "run", "nothing"]).returncode == 2
