"""Passing a wide NamedTuple between compiled functions as one pointer.

numba passes a tuple member by member, and an array as seven words, so each call with the `World` would copy over a
hundred. A class that is marked here is unpacked once, on entering a kernel, and its fields are read where they are
used. Nothing else about it changes, and it is an ordinary tuple to Python.
"""

from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Class = TypeVar("Class", bound=type)


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference({target})")

    @property
    def key(self) -> Any:
        return self.target

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "reference", (self.target,)


def by_reference(cls: Class) -> Class:
    """Marks a NamedTuple, and the tuples within it, to be passed as a pointer."""
    as_tuple = typeof_impl.dispatch(tuple)
    typeof_impl.register(cls, lambda value, context: Reference(as_tuple(value, context)))
    return cls


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        if name not in kind.target.fields:
            return None
        field = kind.target[kind.target.fields.index(name)]
        return Reference(field) if isinstance(field, types.BaseNamedTuple) else field


def _unbox(kind: Reference, value: Any, context: Any) -> Any:
    native = context.unbox(kind.target, value)
    return NativeValue(cgutils.alloca_once_value(context.builder, native.value), native.is_error, native.cleanup)


def _read_field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    index = kind.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, index)
    return field if isinstance(kind.target[index], types.BaseNamedTuple) else _load(builder, field)


def _load(builder: Any, pointer: Any) -> Any:
    """Loads a value word by word, as constants, so that LLVM drops unused words and lifts the rest out of loops."""
    kind = pointer.type.pointee
    if not hasattr(kind, "elements"):
        word = builder.load(pointer)
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return word
    whole = cgutils.get_null_value(kind)
    for index in range(len(kind.elements)):
        whole = builder.insert_value(whole, _load(builder, cgutils.gep_inbounds(builder, pointer, 0, index)), index)
    return whole


register_model(Reference)(_Model)
infer_getattr(_Fields)
unbox(Reference)(_unbox)
lower_getattr_generic(Reference)(_read_field)
