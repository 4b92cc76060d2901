"""The keys under which models are found by the names that an ORM knows them by."""

USER_MODEL_KEY = "python user model"
"""Finds the setting that names the project's own user model."""
RELATION_TO_USER_KEY = "python relation to user"
"""Finds the models that have a relation to Django's user model."""
ANY_USER_MODEL = "<user>"
"""Stands for the model's name in the keys of such a relation."""


def detached_name(field: str) -> str:
    """A serializer has a member of this name if its field does not read the model's of the same name."""
    return f"<detached {field}>"


def model_key(name: str) -> str:
    return f"python model:{name}"


def manager_key(name: str) -> str:
    """Finds the models that have a manager or a query set of this class."""
    return f"python manager:{name}"


def reverse_accessor_key(model: str, name: str) -> str:
    """Finds what `row.name` gives, where another model's relation makes that up."""
    return f"python reverse accessor:{model}:{name}"


def reverse_lookup_key(model: str, name: str) -> str:
    """The same, for the name in a look-up."""
    return f"python reverse look-up:{model}:{name}"
