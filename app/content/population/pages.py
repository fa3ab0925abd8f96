"""The pages of a population, in the order of the tab and of the report."""

from .budget import budget_text
from .curves import curves_text
from .energy import energy_text
from .friction import friction_text
from .ruptures import ruptures_text
from .work import work_text

PAGE_TEXTS = {
    "Noise budget": budget_text,
    "Curves": curves_text,
    "Friction": friction_text,
    "Work": work_text,
    "Free energy": energy_text,
    "Ruptures": ruptures_text,
}
