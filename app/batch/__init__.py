"""`spa analyze`: every tooth of many files, without a browser. It imports no Panel."""

from .arguments import add_arguments
from .command import run

__all__ = ["add_arguments", "run"]
