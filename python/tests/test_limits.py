"""Errors, limits, Ctrl-C and threads."""

import _thread
import itertools
import multiprocessing
import sys
import threading
from pathlib import Path

import lifejump as lj
import numpy as np
import pytest

GLIDER = lj.Pattern("glider")
FLEET = GLIDER.tile(10**20, 10**20, (8, 8))
# Under Seeds this never settles.
CHAOS = lj.Pattern("soup:64x64", rule="B2/S")


@pytest.mark.parametrize(
    "call, kind, cause",
    [
        (lambda: lj.Pattern("glidr"), ValueError, "did you mean 'glider'"),
        (lambda: lj.Pattern("x = 3, y = 1\n3q!"), ValueError, "column"),
        (lambda: lj.Pattern("glider", rule="B9/S"), ValueError, "9"),
        (lambda: GLIDER.rotate(45), ValueError, "multiple of 90"),
        (lambda: GLIDER.envelope(-1), ValueError, "negative"),
        (lambda: GLIDER.advance(1 << 2**21), ValueError, "too large"),
        (lambda: GLIDER.advance(1, memory="much"), ValueError, "no size"),
        (lambda: GLIDER.advance(1, memory=-1), ValueError, "negative"),
        (lambda: GLIDER.advance(1, threads=-1), ValueError, "negative"),
        (lambda: GLIDER.advance(1, timeout=-1), ValueError, "negative"),
        (lambda: GLIDER.flip("z"), ValueError, "axis"),
        (lambda: GLIDER.crop(0, 0, -1, 1), ValueError, "negative"),
        (lambda: GLIDER.shift(2**70, 0).cells(), ValueError, "64-bit"),
        (lambda: GLIDER.to_array((0, 0, 2**63, 0)), ValueError, "side"),
        (lambda: GLIDER.find(lj.Pattern()), ValueError, "no cells"),
        (lambda: GLIDER.save("glider.xyz"), ValueError, "xyz"),
        (lambda: lj.Universe(GLIDER.advance(5)).advance_to(4), ValueError, "has passed"),
        (lambda: lj.Universe(GLIDER).series(5, every=0), ValueError, "at least 1"),
        (lambda: lj.Pattern.from_array([1, 0]), ValueError, "two dimensions"),
        (lambda: lj.Pattern.from_array([[0.5]]), ValueError, "whole number"),
        (lambda: lj.Pattern.from_array([[np.nan]]), ValueError, "whole number"),
        (lambda: lj.Pattern.from_array([[257]]), ValueError, "whole number"),
        (lambda: lj.Pattern.from_array([[2]]), ValueError, "state"),
        (lambda: lj.Pattern.from_cells([(1, 2, 3, 4)]), ValueError, "a cell is"),
        (lambda: lj.Pattern.from_cells(np.array([(1, 2, 256)])), ValueError, "a cell is"),
        (lambda: lj.load("no/such.rle"), FileNotFoundError, "such.rle"),
        (lambda: GLIDER.save("no/such.rle"), OSError, "such.rle"),
        (lambda: lj.Pattern("gun.rle"), ValueError, "lifejump.load"),
        (lambda: lj.Pattern.from_array(np.broadcast_to(1, (10**8, 10**8))), MemoryError, "MiB"),
        (lambda: lj.Pattern.from_cells(np.broadcast_to(1, (10**16, 2))), MemoryError, "MiB"),
        (lambda: FLEET.cells(), MemoryError, "MiB"),
        (lambda: FLEET.to_array(), MemoryError, "MiB"),
        (lambda: FLEET.to_text(), ValueError, "limit"),
        (lambda: FLEET.to_text("csv"), ValueError, "limit"),
        (lambda: FLEET.find(GLIDER), MemoryError, "MiB"),
        (lambda: FLEET.components(), MemoryError, "MiB"),
        (lambda: CHAOS.advance(10**9, memory="1MiB"), MemoryError, "MiB"),
        (lambda: CHAOS.advance(10**9, timeout=0.05), TimeoutError, "time limit"),
        (lambda: CHAOS.envelope(10**9, timeout=0), TimeoutError, "time limit"),
    ],
)
def test_an_error_is_ours_and_the_one_that_python_expects(call, kind, cause):
    with pytest.raises(kind, match=cause) as caught:
        call()
    assert isinstance(caught.value, lj.Error)


def press_ctrl_c_soon():
    """The timer can run only if the call that follows has released the GIL."""
    threading.Timer(0.2, _thread.interrupt_main).start()


@pytest.mark.parametrize(
    "call",
    [
        lambda: CHAOS.advance(10**9),
        lambda: CHAOS.envelope(10**9),
        lambda: CHAOS.when((10**8, 0, 1, 1), 10**9),
        lambda: CHAOS.analyze(10**9),
        lambda: lj.Pattern.from_cells((x, 0) for x in itertools.count()),
    ],
)
def test_ctrl_c_stops_a_call(call):
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        call()


def test_ctrl_c_stops_a_save_and_leaves_the_old_file(tmp_path):
    file = tmp_path / "fleet.rle.gz"
    GLIDER.save(file)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        GLIDER.tile(14_000, 14_000, (8, 8)).save(file)
    assert list(tmp_path.iterdir()) == [file] and lj.load(file) == GLIDER


def test_a_universe_goes_on_after_every_kind_of_stop():
    def fail(_):
        raise ZeroDivisionError

    def reenter(_):
        universe.advance(1)

    universe = lj.Universe(CHAOS, threads=2)
    with pytest.raises(ZeroDivisionError):
        universe.advance(10**9, progress=fail)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        universe.advance(10**9)
    with pytest.raises(TimeoutError):
        universe.advance(10**9, timeout=0.05)
    with pytest.raises(RuntimeError):
        universe.advance(1, progress=reenter)
    end = universe.generation + 3
    universe.advance_to(end)
    assert end > 3 and universe.pattern == CHAOS.advance(end)


def test_progress_adds_up_and_a_cap_changes_no_cell():
    soup, steps = lj.Pattern("soup:600x600").advance(7), []
    capped = soup.advance(3000, memory="6MiB", progress=steps.append)
    assert capped == soup.advance(3000) and sum(steps) == 3000 and min(steps) > 0


def test_a_time_limit_leaves_a_fate_unknown():
    verdict = CHAOS.analyze(timeout=0.1)
    assert (verdict.fate, verdict.searched["limit"]) == ("unknown", "time")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it reads Linux's /proc")
def test_a_small_universe_keeps_no_threads():
    before = set(Path("/proc/self/task").iterdir())
    universe = lj.Universe(GLIDER)
    universe.advance(256)
    assert universe.population == 5 and set(Path("/proc/self/task").iterdir()) <= before


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("torus", [None, (2100, 2100)])
def test_a_universe_that_has_threads_goes_on_in_a_forked_process(torus):
    soup = lj.Pattern("soup:2100x2100", torus=torus)
    universe, expected = lj.Universe(soup, threads=2), soup.advance(64).population
    universe.advance(32)

    def finish():
        universe.advance(32)
        assert universe.population == expected

    child = multiprocessing.get_context("fork").Process(target=finish, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
