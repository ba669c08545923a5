"""Every feature family that a model file may name."""

from spamodds.features.alphabets import PROSE
from spamodds.features.family import Family, whole_text
from spamodds.features.kernel import PAIRS, TOKENS, TRIGRAMS
from spamodds.features.levels import LEVEL_FAMILIES
from spamodds.features.mail import MAIL_FAMILIES
from spamodds.features.recipes import RECIPE_FAMILIES

FAMILIES = {
    "words": Family("text", "text", whole_text, PROSE, TOKENS, 18),
    "pairs": Family("text", "text", whole_text, PROSE, PAIRS, 20),
    "trigrams": Family("text", "text", whole_text, PROSE, TRIGRAMS, 18),
    **MAIL_FAMILIES,
    **LEVEL_FAMILIES,
    **RECIPE_FAMILIES,
}
