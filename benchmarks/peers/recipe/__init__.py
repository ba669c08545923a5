"""The recipe of the tutorials: `CountVectorizer` and `MultinomialNB`, saved with joblib, behind FastAPI."""

APP = f"{__name__}.app:app"
"""It loads the file that `RECIPE_MODEL` names."""
