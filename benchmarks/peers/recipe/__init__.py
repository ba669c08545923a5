"""The recipe of the tutorials: `CountVectorizer` and `MultinomialNB`, saved with joblib, behind FastAPI."""

APP = f"{__name__}.app:app"
"""It loads the file that `RECIPE_MODEL` names."""

TRAINING, SCORING = f"{__name__}.training", f"{__name__}.scoring"
"""Its scripts, for `python -m`."""
