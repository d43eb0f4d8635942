"""The pages. `urls.py` says who may reach each, so that no view has to."""
