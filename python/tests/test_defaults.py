"""With no keyword, a call is right, or raises and names the keyword that loses on purpose."""

import _thread
import multiprocessing
import os
import pickle
import threading

import lifejump as lj
import pytest

GLIDER = lj.Pattern("glider")
HIGH = lj.Pattern("x = 3, y = 1, rule = B36/S23\n3o!")
MARKED = "x = 5, y = 1, rule = LifeHistory\n3A.D!"
CROSS = "x = 1, y = 1, rule = Cross\no!\n@RULE Cross\n@TABLE\nn_states:2\n"
CROSS += "neighborhood:vonNeumann\nsymmetries:rotate4\n010001\n"
WIRE = lj.Pattern("3C!", rule="WireWorld")
HEAD = lj.Pattern(".A!", rule="WireWorld")


@pytest.mark.parametrize(
    "call, keyword, population",
    [
        (lambda **it: lj.Pattern("x = 2, y = 2\n2o$o", **it), "lenient", 3),
        (lambda **it: lj.Pattern("x = 3, y = 1\n3o!\nx = 1, y = 1\no!", **it), "first", 3),
        (lambda **it: lj.Pattern("gosper-gun", torus=(10, 10), **it), "wrap", 29),
        (lambda **it: lj.Pattern(HIGH.to_text("plaintext", **it)), "cells_only", 3),
        (lambda **it: lj.Pattern("2o!", rule="B2/S34H").flip("x", **it), "cells_only", 2),
        (lambda **it: GLIDER.paste(HIGH, **it), "cells_only", 7),
    ],
)
def test_a_loss_needs_its_keyword(call, keyword, population, recwarn):
    with pytest.raises(lj.InputError, match=f"{keyword}=True") as refusal:
        call()
    assert "--" not in str(refusal.value)
    assert call(**{keyword: True}).population == population


def test_operators_keep_the_one_rule_that_is_stated():
    assert (lj.Pattern() | HIGH).rule == (HIGH | lj.Pattern("o!")).rule == "B36/S23"
    with pytest.raises(lj.InputError, match="different rules"):
        GLIDER | HIGH


def test_a_cell_cannot_have_two_states():
    with pytest.raises(lj.InputError, match="paste"):
        WIRE | HEAD
    assert WIRE.paste(HEAD).to_array().tolist() == [[3, 1, 3]]


def test_marks_are_never_lost_in_silence(tmp_path):
    with pytest.warns(UserWarning, match="marks=True"):
        live = lj.Pattern(MARKED)
    for pattern in live, pickle.loads(pickle.dumps(live)):
        with pytest.raises(lj.InputError, match="marks=False"):
            pattern.save(tmp_path / "a.rle")
    lj.Pattern(MARKED, marks=True).save(tmp_path / "a.rle")
    assert lj.load(tmp_path / "a.rle").population_by_state == {1: 3, 4: 1}
    assert lj.load(tmp_path / "a.rle", marks=False).to_text().endswith("B3/S23\n3o!\n")


def test_the_rule_of_a_pattern_can_be_given_to_another():
    rule = lj.Pattern(CROSS).rule
    for it in rule, pickle.loads(pickle.dumps(rule)):
        assert lj.Pattern.from_cells([(7, 7)], rule=it).advance(1).population == 5


def test_a_live_background_is_alive():
    later = lj.Pattern("o!", rule="B0/S").advance(1)
    assert (later[1, 1], later[2, 2], later.differing) == (0, 1, 9)
    assert later.to_array((0, 0, 3, 1)).tolist() == [[0, 0, 1]]
    with pytest.raises(lj.InputError, match="differing"):
        _ = later.population


def test_progress_can_read_the_universe():
    universe, seen = lj.Universe(lj.Pattern("soup:64x64", rule="B2/S")), []

    def look(_):
        seen.append((universe.generation, universe.population))
        if len(seen) == 2:
            raise StopIteration

    with pytest.raises(StopIteration):
        universe.advance(10**9, progress=look)
    generation, population = seen[0]
    assert lj.Pattern("soup:64x64", rule="B2/S").advance(generation).population == population


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_silent_pipe_can_be_stopped(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(lj.TimeLimitError):
        lj.load(tmp_path / "pipe", timeout=0.05)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        lj.load(tmp_path / "pipe")


def states_of(rule):
    return lj.Pattern("o!", rule=rule).states


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_does_not_wait_for_a_rule_that_another_thread_compiles():
    done = threading.Event()

    def compile_rules():
        while not done.is_set():
            states_of("LifeSuper"), states_of("Hutton32")

    thread = threading.Thread(target=compile_rules)
    thread.start()
    try:
        for _ in range(5):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert pool.apply_async(states_of, ["WireWorld"]).get(120) == 4
    finally:
        done.set()
        thread.join()


def test_larger_than_life_keeps_its_rule_through_a_pickle_and_a_far_jump():
    bug = pickle.loads(pickle.dumps(lj.Pattern("bosco-bug")))
    assert bug.rule == "R5,C0,M1,S34..58,B34..45,NM"
    assert bug.advance(6 * 10**100).bounds == (5 * 10**100, 0, 11, 10)
