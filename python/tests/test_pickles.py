"""Pickles, on other processes and from earlier releases, and the examples of the manual."""

import dataclasses
import doctest
import multiprocessing
import pickle
import re
import subprocess
import sys
from pathlib import Path

import lifejump as lj
import pytest

HERE = Path(__file__).parent
FUSE = "x = 3, y = 1, rule = Fuse\nBAA!\n@RULE Fuse\n@TABLE\nn_states:3\n"
FUSE += "neighborhood:oneDimensional\nsymmetries:reflect\n1,2,1,2\n"


def values():
    return [
        lj.Pattern("gosper-gun").advance(10**30),
        lj.Pattern("#CXRLE Pos=-1,-1\nx = 3, y = 3, rule = B36/S23:K9*,7\nbo$2bo$3o!").advance(5),
        lj.Pattern("acorn", rule="LifeHistory", marks=True).advance(9),
        lj.Pattern(FUSE),
        lj.Pattern(torus=(3, 4)),
        lj.Pattern("lwss").analyze(),
        lj.Match(1, -2, "flip-x", 3),
        lj.Sample(4, 5, (6, 7, 8, 9)),
    ]


def whole(value):
    if isinstance(value, lj.Pattern):
        return value, value.rule, value.grid, value.generation, value.advance(2)
    return value


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_values_come_back_whole(protocol):
    for value in values():
        assert whole(pickle.loads(pickle.dumps(value, protocol))) == whole(value)


def test_the_first_pickles_still_open():
    """This file is never made again. A new kind of value gets a file of its own."""
    saved = pickle.loads((HERE / "first.pickle").read_bytes())
    expected = values()
    # A verdict of that release has no such fields, so they get their defaults.
    later = dict.fromkeys(["mod", "symmetry", "min_rule", "max_rule"])
    expected[5] = dataclasses.replace(expected[5], **later)
    assert list(map(whole, saved)) == list(map(whole, expected))


def second_values():
    with pytest.warns(UserWarning):
        unmarked = lj.Pattern("x = 3, y = 1, rule = LifeHistory\nAAD!")
    return [unmarked, lj.Pattern("3o!"), lj.Pattern(FUSE).rule, lj.Sample(1, 9, None, True)]


def test_the_second_pickles_still_open():
    unmarked, ruleless, rule, sample = pickle.loads((HERE / "second.pickle").read_bytes())
    assert [unmarked, ruleless, rule, sample] == second_values()
    with pytest.raises(lj.InputError, match="marks"):
        unmarked.to_text()
    assert (ruleless | lj.Pattern(rule="B36/S23")).rule == "B36/S23"
    assert lj.Pattern("B!", rule=rule).states == 3


def third_values():
    return [lj.Pattern("glider").advance(10**30).objects(), lj.Pattern("pulsar").analyze()]


def test_the_third_pickles_still_open():
    assert pickle.loads((HERE / "third.pickle").read_bytes()) == third_values()


def fourth_values():
    return [
        lj.census("B36/S23", prefix="k_abc", seeds=[1, 332], generations=900),
        lj.Image("gif", b"GIF"),
    ]


def test_the_fourth_pickles_still_open():
    census, image = pickle.loads((HERE / "fourth.pickle").read_bytes())
    assert (census.patterns, census.unresolved[0]["pattern"]) == (2, "hashsoup:C1:k_abc332")
    assert [(census + lj.Census()).census, image] == [fourth_values()[0].census, fourth_values()[1]]


def test_work_and_errors_cross_processes():
    soups = [lj.Pattern(f"soup:16x16:{seed}") for seed in (1, 2, 3)]
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert [it.lifespan for it in pool.map(lj.Pattern.analyze, soups)] == [2201, 55, 2089]
        with pytest.raises(lj.MissingFileError):
            pool.map(lj.load, ["no/such.rle"])


def test_the_census_on_a_local_cluster_is_that_of_the_command_line():
    def output(*words):
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    printed = output(sys.executable, HERE.parent / "examples/census.py", "300")
    total = output("lifejump", "analyze", "hashsoup:C1:k_census:0..299", "--total")
    expected = re.findall(r"(\d+) (.+?)(?: \(.+\))?, as in", total)
    assert len(expected) > 9
    assert sorted(re.findall(r"^(\d+) (.+)", printed, re.MULTILINE)) == sorted(expected)


def test_the_manual_is_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (HERE.parents[1] / "docs/python.md").read_text()
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL)) + "\n" + lj.__doc__
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, None)
    failed, tried = doctest.DocTestRunner().run(test)
    assert failed == 0 and tried > 25
