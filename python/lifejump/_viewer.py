"""The viewer in the browser, or in a notebook."""

import atexit
import os
import sys
import time
import webbrowser
from typing import final

from ._core import Pattern, _Server


@final
class Viewer:
    """A viewer that `Pattern.view` has started. It runs until it is closed, or Python ends."""

    def __init__(self, server: _Server) -> None:
        self._server = server
        self._process = os.getpid()
        atexit.register(self.close)

    @property
    def url(self) -> str:
        """The address of the page. Whoever knows it can see and edit the pattern."""
        return self._server.addresses[0]

    @property
    def pattern(self) -> Pattern:
        """The generation that the page shows, with the edits that were made there."""
        return self._server.pattern()

    def close(self) -> None:
        """Ends the server. Edits that were not downloaded are saved in `view.rescued.mc`."""
        atexit.unregister(self.close)
        # A forked process has none of the server's threads.
        if os.getpid() != self._process:
            return
        for path in self._server.close():
            outcome = f"is saved in {path}" if path else "could not be saved"
            print(f"lifejump: the edited pattern {outcome}", file=sys.stderr)

    def wait(self) -> None:
        """Waits until Ctrl-C, and closes the viewer."""
        try:
            while self._server.is_running():
                time.sleep(0.05)
        except KeyboardInterrupt:
            pass
        finally:
            self.close()

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer at {self.url}>" if self._server.is_running() else "<Viewer, closed>"


def _show_inline(url: str) -> None:
    """Displays the page at once: of itself, a notebook shows only the value that ends a cell."""
    from IPython.display import display

    frame = (
        f'<iframe src="{url}" title="lifejump" width="100%" height="600" style="border: 0"'
        ' allow="clipboard-read; clipboard-write"></iframe>'
    )
    display({"text/html": frame, "text/plain": url}, raw=True)  # type: ignore[no-untyped-call]


def start(server: _Server, browser: bool | None, block: bool | None) -> Viewer:
    viewer = Viewer(server)
    is_notebook = "ipykernel" in sys.modules
    is_script = not is_notebook and not hasattr(sys, "ps1") and not sys.flags.interactive
    if is_notebook:
        _show_inline(viewer.url)
    else:
        print(viewer.url, flush=True)
    if not is_notebook if browser is None else browser:
        webbrowser.open(server.addresses[1])
    if is_script if block is None else block:
        viewer.wait()
    return viewer
