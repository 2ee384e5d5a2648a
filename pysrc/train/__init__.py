"""Recipes: settings, a game and a model make a run that can be stepped."""
