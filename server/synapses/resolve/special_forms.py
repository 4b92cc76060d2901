"""Ties each special form to the method that evaluates it."""

from collections.abc import Callable
from typing import TypeVar

from synapses.model.forms import Operands, SpecialForm
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import MaybeValue

Owner = TypeVar("Owner")
Evaluators = dict[str, Callable[..., MaybeValue]]

_MARK = "special_form_name"


def evaluates(
    form: SpecialForm[*Operands],
) -> Callable[[Callable[[Owner, Symbol, *Operands], MaybeValue]], Callable[[Owner, Symbol, *Operands], MaybeValue]]:
    """Marks a method that takes the scope and then the form's operands. mypy checks that their types agree."""

    def mark(
        method: Callable[[Owner, Symbol, *Operands], MaybeValue],
    ) -> Callable[[Owner, Symbol, *Operands], MaybeValue]:
        setattr(method, _MARK, form.name)
        return method

    return mark


def evaluators_of(owner: object) -> Evaluators:
    """The marked methods, by the name of their form. A subclass's method takes the place of its base's."""
    return {
        getattr(member, _MARK): getattr(owner, name)
        for base in reversed(type(owner).__mro__)
        for name, member in vars(base).items()
        if hasattr(member, _MARK)
    }
