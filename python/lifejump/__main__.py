"""`python -m lifejump` runs the `lifejump` command that was installed with the package."""

import os
import signal
import subprocess
import sys
from importlib.metadata import files


def main() -> None:
    found = [it for it in files("lifejump") or [] if it.name in ("lifejump", "lifejump.exe")]
    if not found:
        sys.exit("lifejump: this package was built without its command; use `pip install`")
    words = [str(found[0].locate()), *sys.argv[1:]]
    if sys.platform == "win32":
        # The command gets Ctrl-C too, and needs time to save.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)


if __name__ == "__main__":
    main()
