"""The tools of this plugin. Import modules at the top: a call has no files to load them from."""

from ivd import Arguments, Tools, open_catalog
from wit_world.imports.toolkit import find_table, joins, quote, quote_table


@Tools.add(
    name="ivd__my_plugin_select",
    description="Writes a SELECT of a table's columns, and the joins to what it refers to.",
    parameters={"table": {"type": "string", "description": "A table or view."}},
    required=["table"],
)
def select(arguments: Arguments) -> object:
    catalog = open_catalog(arguments)
    table = find_table(catalog, arguments["table"])
    names = [quote(catalog, column.name) for column in catalog.columns(table.id)]
    return {
        "select": f"SELECT {', '.join(names)} FROM {quote_table(catalog, table)}",
        "joins": [
            f"JOIN {quote_table(catalog, join.other)} ON {join.condition}"
            for join in joins(catalog, table.id)
            if join.outgoing and not join.guess and join.other.id != table.id
        ],
    }
