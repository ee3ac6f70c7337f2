"""The server as other programs, and other sites' pages, meet it."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import textcomb
from tests.conftest import TICKETS
from tests.outputs.conftest import unpacked
from tests.server.conftest import serving
from textcomb.server.app import REQUEST_BYTES
from textcomb_workers.errors import InputError

ROUTES = {
    "/": None,
    "/page/contents": None,
    "/page/list?count=5": None,
    "/api/similar": {"text": "parcel"},
    "/page/edit": {"action": "rename", "cluster": 0, "name": "Theirs"},
}


@pytest.fixture(scope="module")
def unedited(tickets, tmp_path_factory):
    with serving(tickets, tmp_path_factory.mktemp("served") / "out") as running:
        yield running
        assert textcomb.load(running.folder).edits == []


def results(server, path, body):
    status, text = server.request(path, body)
    assert status == 200, text
    return json.loads(text)["results"]


def test_assign_and_similar_answer_as_python_does(unedited, tickets):
    texts = ["My parcel has not arrived", "", "I forgot my pasword"]
    found = results(unedited, "/api/assign", {"texts": texts})
    assert found == tickets.assign(texts).select(list(found[0])).to_pylist()
    assert {"cluster", "name", "fit", "novel", "status"} <= set(found[0])
    found = results(unedited, "/api/similar", {"text": texts[0], "count": 3})
    assert [row.pop("name") for row in found] == [tickets.describe()[row["cluster"]].name for row in found]
    assert found == tickets.similar(texts[0], 3).to_pylist()


def test_a_text_that_names_a_file_is_only_a_text(unedited):
    assert len(results(unedited, "/api/assign", {"texts": [str(TICKETS)]})) == 1


def test_it_listens_on_loopback_only(unedited):
    listening = [
        one for one in psutil.Process(unedited.process.pid).net_connections() if one.status == "LISTEN"
    ]
    assert [tuple(one.laddr) for one in listening] == [("127.0.0.1", unedited.port)]


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": ""},
        {"Authorization": "Bearer wrong"},
        {"Authorization": "Bearer é"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "example.org"},
    ],
    ids=str,
)
def test_it_needs_its_token_and_refuses_other_sites(unedited, headers):
    for path, body in ROUTES.items():
        status, text = unedited.request(path, body, **headers)
        assert status in (400, 403) and list(json.loads(text)) == ["error"], path


def test_a_link_from_another_site_opens_the_page_and_nothing_else(unedited):
    statuses = [unedited.request(path, body, Sec_Fetch_Site="cross-site")[0] for path, body in ROUTES.items()]
    assert statuses == [200, 403, 403, 403, 403]


def test_an_oversized_request_is_refused_before_it_is_sent(unedited):
    assert unedited.request("/api/assign", b"", Content_Length=str(REQUEST_BYTES + 1))[0] == 413
    assert unedited.request("/api/assign", {"texts": ["a"] * 10_001})[0] == 400


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/api/assign", b"{", "must be an object"),
        ("/api/assign", b"[" * 100_000, "nested too deeply"),
        ("/api/assign", {"texts": "parcel"}, "must be a list"),
        ("/api/assign", {"texts": [None]}, "must be a string"),
        ("/api/similar", {"text": "parcel", "count": 0}, "at least one"),
        ("/api/similar", {"text": "parcel", "count": 10**30}, "whole number"),
        ("/page/texts", {"rows": [300]}, "from 0 to 299"),
        ("/page/details?row=99999999999999999999", None, "from 0 to 299"),
        ("/page/list?level=street", None, "no level"),
        ("/page/column?name=text", None, "no column"),
        ("/page/trends?by=day", None, "dates"),
        ("/page/search?query=" + "a" * 1001, None, "at most"),
        ("/page/edit", {"action": "delete"}, "no edit"),
        ("/page/edit", {"action": "move", "to": 1}, "Give the rows"),
        ("/page/edit", {"action": "merge", "clusters": [0, 99]}, "no cluster"),
        ("/page/edit", {"action": "undo", "last": {}}, "Nothing was undone"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_message(unedited, path, body, message):
    status, text = unedited.request(path, body)
    assert (status, message in json.loads(text)["error"]) == (400, True), text


def test_edits_side_by_side_all_stay_and_reach_the_report(server, command):
    def rename(cluster):
        return server.request(
            "/page/edit", {"action": "rename", "cluster": cluster, "name": f"Mine {cluster}"}
        )[0]

    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(rename, range(4))
        assert command("edit", server.folder, "rename", 4, "Mine 4").code == 0
        assert list(statuses) == [200] * 4
    assert rename(5) == 200
    names = [f"Mine {cluster}" for cluster in range(6)]
    assert textcomb.load(server.folder).clusters["name"].to_pylist() == names
    assert unpacked(server.request("/page/contents")[1])["levels"]["cluster"]["names"] == names
    assert results(server, "/api/assign", {"texts": ["late parcel"]})[0]["name"] in names
    server.stop()
    assert server.process.returncode == 0
    assert "Mine 5" in (server.folder / "report.html").read_text()


def test_a_port_in_use_and_a_result_without_a_folder_are_explained(unedited, command, tickets):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="another --port"):
        textcomb.load(unedited.folder).serve(taken.getsockname()[1])
    with pytest.raises(InputError, match="Save it"):
        textcomb.run(["late parcel"]).serve()
