"""Pretty-printers for inlay::Entity and inlay::World. In gdb: source inlay_gdb.py"""

from typing import Iterator, Optional, Tuple, Union

import gdb


class EntityPrinter:
    def __init__(self, entity: gdb.Value) -> None:
        self._index = int(entity["index_"])
        self._generation = int(entity["generation_"])

    def to_string(self) -> str:
        return f"{self._index}v{self._generation}" if self._index or self._generation else "null"


def _count_values(column: gdb.Value, pages: int) -> int:
    words = (
        column["pages"][page]["present"][segment] for page in range(pages) for segment in range(64)
    )
    return sum(bin(int(word)).count("1") for word in words)


def _name_of(column: gdb.Value) -> str:
    name = column["type"]["name"]
    fields = {field.name for field in name.type.strip_typedefs().fields()}
    data, size = ("_M_str", "_M_len") if "_M_str" in fields else ("__data_", "__size_")
    return str(name[data].string(length=int(name[size])))


class WorldPrinter:
    """Lists the types too, if Inlay itself was built with debug information."""

    def __init__(self, world: gdb.Value) -> None:
        self._storage = world["storage_"]

    def to_string(self) -> str:
        size = int(self._storage["size"])
        return f"inlay::World of {size} {'entity' if size == 1 else 'entities'}"

    def children(self) -> Iterator[Tuple[str, Union[int, str]]]:
        try:
            state = self._storage.cast(gdb.lookup_type("inlay::detail::State").pointer())
            column_type = gdb.lookup_type("inlay::detail::Column").pointer()
            columns = state["columns"]
        except gdb.error:
            return
        # In libstdc++ and libc++, a vector starts with pointers to its first element and its end,
        # and a unique_ptr is one pointer.
        bounds = columns.address.cast(column_type.pointer().pointer())
        for position in range(int(bounds[1] - bounds[0])):
            column = bounds[0][position]
            if int(column["resource"]) != 0:
                yield _name_of(column), "resource"
            count = _count_values(column, int(state["slot_count"]) >> 12)
            if count != 0:
                yield _name_of(column), count


def _find_printer(value: gdb.Value) -> Optional[Union[EntityPrinter, WorldPrinter]]:
    tag = value.type.strip_typedefs().unqualified().tag
    if tag == "inlay::Entity":
        return EntityPrinter(value)
    return WorldPrinter(value) if tag == "inlay::World" else None


gdb.pretty_printers.append(_find_printer)
