"""Prints each global name that one of the given files reads and does not define."""

import builtins
import symtable
import sys
from pathlib import Path


def globals_read(table: symtable.SymbolTable) -> set[str]:
    names = {each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced()}
    return names.union(*map(globals_read, table.get_children()))


for path in sys.argv[1:]:
    module = symtable.symtable(Path(path).read_text(encoding="utf-8"), path, "exec")
    defined = {each.get_name() for each in module.get_symbols() if each.is_assigned() or each.is_imported()}
    for name in sorted(globals_read(module) - defined - set(dir(builtins))):
        print(name)
