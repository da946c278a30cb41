"""A person labelling rows, beside a model that learns from each answer."""
