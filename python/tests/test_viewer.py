"""The viewer from Python. The page itself is tested in a browser, beside the Rust tests."""

import base64
import json
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import lifejump as lj
import pytest
from jupyter_client.manager import start_new_kernel

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def paste(url, text):
    intent = {"do": "paste", "middle": {"x": "10", "y": "0"}, "mode": "live"}
    headers = {"X-Intent": base64.b64encode(json.dumps(intent).encode())}
    DIRECT.open(urllib.request.Request(f"{url}upload", text, headers)).close()


def test_a_viewer_gives_back_what_was_edited(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    block = lj.Pattern("block", rule="B36/S23").with_generation(7)
    with block.view(browser=False, block=False) as viewer:
        assert capsys.readouterr().out == f"{viewer.url}\n"
        assert b"<canvas" in DIRECT.open(viewer.url).read()
        paste(viewer.url, b"o!")
        assert viewer.pattern == block.set({(10, 0): 1})
        with pytest.raises(lj.FileError, match="in use"):
            block.view(port=int(viewer.url.split(":")[2].split("/")[0]))
    last = viewer.pattern
    assert (last, last.rule, last.generation) == (lj.load("view.rescued.mc"), "B36/S23", 7)
    with pytest.raises(urllib.error.URLError):
        DIRECT.open(viewer.url)


def test_a_script_waits_until_ctrl_c_and_loses_no_edit(tmp_path):
    script = "import lifejump as lj; print(lj.Pattern().view(browser=False).pattern.population)"
    words = [sys.executable, "-c", script]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as python:
        paste(python.stdout.readline().strip(), b"3o!")
        python.send_signal(signal.SIGINT)
        assert (python.stdout.read(), python.wait()) == ("3\n", 0)
    assert lj.load(tmp_path / "view.rescued.mc").population == 3


@pytest.mark.parametrize("cell", ["viewer = block.view()", "block.view()"])
def test_a_notebook_shows_the_page_once_and_its_end_saves_the_edits(cell, tmp_path):
    kernel, client = start_new_kernel(cwd=tmp_path)
    try:
        messages = []
        code = f"import lifejump\nblock = lifejump.Pattern('block')\n{cell}"
        client.execute_interactive(code, output_hook=messages.append, timeout=60)
        outputs = [message["content"].get("data", {}) for message in messages]
        [page] = [output for output in outputs if "text/html" in output]
        url = page["text/plain"]
        assert page["text/html"].startswith(f'<iframe src="{url}"')
        paste(url, b"o!")
    finally:
        client.stop_channels()
        kernel.shutdown_kernel()
    assert lj.load(tmp_path / "view.rescued.mc") == lj.Pattern("block").set({(10, 0): 1})
