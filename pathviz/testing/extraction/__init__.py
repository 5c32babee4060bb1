"""Making a scenario from part of any run."""
