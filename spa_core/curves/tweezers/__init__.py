"""Sweeps of optical tweezers: their rips and refolds, with no surface and no baseline."""

from .sweep import FREE_SLOPE, NUCLEIC_ACID, Dwell, Rip, Sweep, find_rips, strand

__all__ = ["FREE_SLOPE", "NUCLEIC_ACID", "Dwell", "Rip", "Sweep", "find_rips", "strand"]
