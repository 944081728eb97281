import os
import sys

if __name__ == "__main__":
    # `python -m` searches the working directory first, where a checked file could stand in for a library.
    if sys.path[0] == os.getcwd() and not __file__.startswith(os.path.join(sys.path[0], "contractlint", "")):
        del sys.path[0]

    from contractlint.cli import main

    main()
