"""A reader's questions, in the words of the import form."""

from spa_core import InputError, MappingNeeded, MissingValue

AS_IT_IS, NEGATED = "as it is", "negated"
LAST_TO_FIRST = "Rows run last to first"


def sign_label(role: str) -> str:
    return f"Sign of {role}"


def in_the_forms_words(error: InputError) -> str:
    if isinstance(error, MissingValue):
        return f"{error.cause} Enter what is missing below."
    if not isinstance(error, MappingNeeded):
        return str(error)
    sign = f"“{sign_label(error.role)}”"
    remedies = {
        "columns": "Choose the columns and their units below.",
        "sign": f"Set {sign} to “{AS_IT_IS}” or “{NEGATED}”, so that the preview runs to the "
        "right with its teeth up.",
        "direction": f"If this is a retract, set {sign} to “{NEGATED}”, or tick “{LAST_TO_FIRST}”.",
    }
    return f"{error.cause} {remedies[error.topic]}"
