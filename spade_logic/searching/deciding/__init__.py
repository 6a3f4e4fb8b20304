"""A program that has a model for every pipeline file that meets a goal within the bounds."""
