"""A small entailment model that runs on this computer."""
