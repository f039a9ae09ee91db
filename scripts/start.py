"""Sets up and opens the window. Further arguments go to `workbench`."""

import sys

from bootstrap import run

if __name__ == "__main__":
    run("workbench", *sys.argv[1:])
