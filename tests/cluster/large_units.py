"""`textcomb`, with units that ask for memory as large ones do. Small ones would live off the free heap."""

import numpy as np

from textcomb.cli import main
from textcomb_workers.engine.stage import Unit

if __name__ == "__main__":
    run = Unit.run
    Unit.run = lambda unit: np.empty(1 << 30, np.uint8).size and run(unit)  # untouched, so it costs nothing
    main()
