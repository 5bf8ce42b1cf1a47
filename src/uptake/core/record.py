"""A stand-in for `dataclasses`, whose import alone would take half of a hook's time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Record:
    """Fields are the subclass's annotations, and class attributes are their defaults."""

    def __init__(self, **fields: object) -> None:
        self.__dict__.update(fields)

    def but(self, **changes: object) -> Self:
        for name in changes.keys() - vars(self).keys():
            if not any(name in getattr(cls, "__annotations__", ()) for cls in type(self).__mro__):
                raise TypeError(f"{type(self).__name__} has no field {name!r}.")
        return type(self)(**{**vars(self), **changes})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.__dict__})"
