"""The routes, and who may use them. /api is for other programs; /page is the page's own, and may change."""

import secrets
import threading
from typing import Any

import numpy as np
import pyarrow as pa
from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from textcomb.outputs.report.packing import pack
from textcomb.outputs.report.page import page_of
from textcomb.outputs.report.trends import describe_trends
from textcomb.results import SIMILAR_COUNT, queries
from textcomb.results.editing import log
from textcomb.results.similar import similar as closest
from textcomb.results.trends import trends_of
from textcomb.server.edits import change_of
from textcomb.server.fields import Fields
from textcomb.server.served import ServedFolder
from textcomb_workers.errors import InputError, TextcombError
from textcomb_workers.numerics.strings import from_list

REQUEST_BYTES = 10_000_000
MOST_TEXTS = 10_000  # to assign, or to give, in one request
LONGEST_QUERY = 1000  # characters
_ASSIGNED = ("status", "cluster", "name", "fine", "cell", "fit", "novel", "themes", "theme_quotes")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page states the rest of its policy itself
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(folder: ServedFolder, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Another site can point its own name at this machine. Its requests then still carry that name.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=REQUEST_BYTES)
    app.before_request(lambda: _admit(token))
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(TextcombError, lambda error: ({"error": str(error)}, 503))
    _add_api(app, folder)
    _add_page(app, folder)
    return app


def _admit(token: str) -> None:
    """The token is never a cookie, which a browser would send along for any page."""
    is_page = request.path == "/"
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not is_page
    if from_elsewhere or request.origin not in (None, request.host_url.rstrip("/")):
        abort(403, "Other sites' pages may not use this server.")
    given = request.args.get("token") or request.headers.get("Authorization", "").removeprefix("Bearer ")
    if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
        abort(403, "The token is missing or wrong. Use the whole address that `textcomb serve` printed.")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _add_api(app: Flask, folder: ServedFolder) -> None:
    one_at_a_time = threading.Lock()  # each may use every core, and much memory

    @app.post("/api/assign")
    def assign() -> Response:
        texts = _body().many("texts", str)
        if not 1 <= len(texts) <= MOST_TEXTS:
            raise InputError(f'Give 1 to {MOST_TEXTS:,} "texts" at a time.')
        with one_at_a_time:  # an array, since a list of strings could name files
            placed = queries.assign(folder.current().result, from_list(texts))
        return _results(placed.select([name for name in _ASSIGNED if name in placed.column_names]))

    @app.post("/api/similar")
    def similar() -> Response:
        asked, result = _body(), folder.current().result
        text, count = asked.one("text", str), asked.one("count", int, SIMILAR_COUNT)
        if count > MOST_TEXTS:
            raise InputError(f'Ask for a "count" of at most {MOST_TEXTS:,}.')
        with one_at_a_time:
            found = closest(result, text, count)
        return _results(found.append_column("name", result.names_of(found["cluster"])))


def _add_page(app: Flask, folder: ServedFolder) -> None:
    @app.get("/")
    def page() -> bytes:
        return page_of(folder.current().contents, served=True)

    @app.get("/page/contents")
    def contents() -> Response:
        return _packed(folder.current().contents)

    @app.get("/page/revision")
    def revision() -> Response:
        return _packed({"revision": folder.current().number})

    @app.post("/page/texts")
    def texts() -> Response:
        return _packed(folder.current().texts(np.array(_body().many("rows", int)[:MOST_TEXTS], np.int64)))

    @app.get("/page/list")
    def listing() -> Response:
        current, start = folder.current(), _whole("start")
        rows = current.rows_of(request.args.get("level"), _whole("group"), _query())
        shown = rows[start : start + min(_whole("count"), MOST_TEXTS)]
        return _packed({"total": len(rows), "texts": current.texts(shown)})

    @app.get("/page/details")
    def details() -> Response:
        return _packed(folder.current().details(_whole("row")))

    @app.get("/page/search")
    def search() -> Response:
        return _packed(folder.current().search(_query()))

    @app.get("/page/column")
    def column() -> Response:
        return _packed({"column": folder.current().column(request.args["name"])})

    @app.get("/page/trends")
    def trends() -> Response:
        time_column, by, column = map(request.args.get, ("time_column", "by", "column"))
        return _packed(describe_trends(trends_of(folder.current().result, time_column, by, column)))

    @app.post("/page/edit")
    def edit() -> Response:
        edited = folder.edit(change_of(_body(), folder.current()))
        return _packed({"text": log.entries(edited.result)[-1].text})


def _body() -> Fields:
    """Whatever type the request states: curl's default is a form."""
    try:
        return Fields(request.get_json(force=True, silent=True))
    except RecursionError:
        raise InputError("The body is nested too deeply. Send one JSON object.") from None


def _whole(name: str) -> int:
    return min(max(request.args.get(name, 0, int), 0), 2**31 - 1)


def _query() -> str:
    query = request.args.get("query", "")
    if len(query) > LONGEST_QUERY:
        raise InputError(f"A search has at most {LONGEST_QUERY:,} characters.")
    return query


def _packed(contents: Any) -> Response:
    return Response(pack(contents), mimetype="application/json")


def _results(table: pa.Table) -> Response:
    return jsonify(results=table.to_pylist())
