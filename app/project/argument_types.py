"""Value types that the commands share."""

import argparse
import math


def positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a positive number, such as 0.05 or 2e4")
