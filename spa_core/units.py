"""Constants that convert to the engine's units: pN, nm, s and K."""

from scipy import constants

BOLTZMANN = constants.k * 1e21  # pN·nm per K
KJ_PER_MOL = 1e24 / constants.N_A  # pN·nm
KCAL_PER_MOL = constants.calorie * KJ_PER_MOL  # pN·nm
ANGSTROM = 0.1  # nm
PICOSECOND = 1e-12  # s
FEMTOSECOND = 1e-15  # s
ROOM_TEMPERATURE = 298.0  # K
