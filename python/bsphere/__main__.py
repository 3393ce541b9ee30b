"""The `bsphere` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python would put off Ctrl-C until the command ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["bsphere", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
