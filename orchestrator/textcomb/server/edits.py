"""The page's edits (assets/editing.js), each as a change to whatever the folder holds when it is made."""

from collections.abc import Callable
from typing import Any

from textcomb.outputs.report.groups import cells_of_rows
from textcomb.results.data import ResultData
from textcomb.results.editing import clusters, log, moving
from textcomb.server.fields import Fields
from textcomb.server.revision import Revision, last_edit
from textcomb_workers.errors import InputError

_ELSEWHERE = "in another tab or by a command. The page now shows that; look, and try again."


def change_of(asked: Fields, revision: Revision) -> Callable[[ResultData], ResultData]:
    """Other people's edits stay. This one is refused only if they changed what it names."""
    action = asked.one("action", str)
    if action not in _ACTIONS:
        raise InputError(f"There is no edit {action!r}. Give one of {', '.join(_ACTIONS)}.")

    def change(result: ResultData) -> ResultData:
        for seen in map(Fields, asked.many("seen", dict, [])):
            level: Any = seen.one("level", str)
            group, name, described = seen.one("group", int), seen.one("name", str), result.describe(level)
            if not (
                0 <= group < len(described)
                and described[group].name == name
                and group in result.regions(level)
            ):
                raise InputError(f"{name!r} was changed {_ELSEWHERE}")
        return _ACTIONS[action](result, asked, revision)

    return change


def _move(result: ResultData, asked: Fields, revision: Revision) -> ResultData:
    rows = asked.many("rows", int, None)
    if rows is None:
        level, group, query = (
            asked.one("level", str, None),
            asked.one("group", int, None),
            asked.one("query", str, None),
        )
        if not (level or query):
            raise InputError("Give the rows to move, or a group or a query.")
        found = revision.rows_of(level, group, query)
        rows = found[cells_of_rows(revision.result)[found] >= 0]
    return moving.move(result, rows, asked.one("to", int))


def _undo(result: ResultData, asked: Fields, revision: Revision) -> ResultData:
    if asked.one("last", dict) != last_edit(result):
        raise InputError(f"Nothing was undone, because the map has since been edited {_ELSEWHERE}")
    return log.undo(result)


_ACTIONS: dict[str, Callable[[ResultData, Fields, Revision], ResultData]] = {
    "merge": lambda result, asked, _: clusters.merge(
        result, asked.many("clusters", int), asked.one("name", str, None)
    ),
    "split": lambda result, asked, _: clusters.split(
        result, asked.one("cluster", int), asked.one("into", int)
    ),
    "rename": lambda result, asked, _: clusters.rename(
        result, asked.one("cluster", int), asked.one("name", str)
    ),
    "ignore": lambda result, asked, _: clusters.ignore(
        result, asked.one("cluster", int), asked.one("ignored", bool)
    ),
    "move": _move,
    "undo": _undo,
}
