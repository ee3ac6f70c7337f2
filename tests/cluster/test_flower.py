"""Flower, in a real browser."""

import sys
from base64 import b64encode
from contextlib import suppress
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.cluster import toy
from tests.servers import PASSWORD, TEXTCOMB, Process, free_port, user, wait_for
from textcomb.execution.cluster.upload import upload
from textcomb_workers.cluster.broker import ACL

LOGIN = "admin:watch,wörd€"


def get(url, login=None):
    headers = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login else {}
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers), timeout=60) as response:
        return response.read().decode()


def answers(process, site):
    process.check_alive()
    with suppress(URLError):
        return get(f"{site}/healthcheck") == "OK"


@pytest.fixture(scope="module")
def site(served):
    port = free_port()
    served.redis.client.execute_command("ACL", "SETUSER", *user("least", ACL)[1:])
    env = {"TEXTCOMB_BROKER": served.redis.url_of("least"), "TEXTCOMB_FLOWER_LOGIN": LOGIN}
    with Process([*TEXTCOMB, "flower", "--port", port], served.folder / "flower.log", env) as flower:
        wait_for(lambda: answers(flower, f"http://127.0.0.1:{port}"))
        wait_for(lambda: "only@" in get(f"http://127.0.0.1:{port}/metrics"))  # it is receiving events
        yield f"http://127.0.0.1:{port}"
        assert PASSWORD not in flower.output() and "Traceback" not in flower.output()


@pytest.fixture
def page(browser):
    username, _, password = LOGIN.partition(":")
    with browser.new_context(http_credentials={"username": username, "password": password}) as context:
        yield context.new_page()


def shows(page, url, *words):
    page.goto(url, wait_until="networkidle")
    return any(all(word in row for word in words) for row in page.locator("tr, dd").all_inner_texts())


def test_a_job_has_a_row_with_its_stage_and_its_units_have_their_ranges(served, site, page):
    job = served.submit(["pass", "wait"])
    wait_for(lambda: served.status(job).stages[1].done == 1)
    progress = served.status(job).progress
    assert 0 < progress < 1
    wait_for(lambda: shows(page, f"{site}/tasks", "textcomb.job", "STARTED", f"act {int(100 * progress)}%"))
    wait_for(lambda: shows(page, f"{site}/tasks", "textcomb.act", "STARTED", job, "row 2"))
    metrics = get(f"{site}/metrics")
    assert f'textcomb_job_progress{{id="{job}"}} {progress}' in metrics
    assert "textcomb_unfinished_units 1.0" in metrics and 'task="textcomb.act"' in metrics
    page.get_by_role("row").filter(has_text="textcomb.act").filter(has_text="row 2").get_by_title(job).click()
    page.locator("#task-page").wait_for()
    assert not page.get_by_role("button", name="Terminate").count()
    page.goto(f"{site}/task/{job}")
    page.get_by_role("button", name="Terminate").click()
    wait_for(lambda: served.status(job).state == "cancelled")
    wait_for(lambda: shows(page, f"{site}/tasks", "textcomb.job", "REVOKED"))
    served.fix(job)
    served.ledger.control("retry", job)
    row = page.locator(f"tr[id='{job}']").filter(has_text="SUCCESS")
    row.filter(has_text="100%").wait_for(timeout=120_000)  # with no reload
    served.ledger.control("delete", job)
    row.filter(has_text="deleted").wait_for(timeout=120_000)
    assert shows(page, f"{site}/task/{job}", "2 rows")


def test_a_file_name_stays_text(served, site, page):
    folder = served.folder / "<img src=x onerror=document.title='ran'>"
    folder.mkdir()
    job = upload(served.ledger, toy.request(["raise <img src=x>"], folder))
    wait_for(lambda: shows(page, f"{site}/tasks", "textcomb.job", "FAILURE", "ValueError: <img"))
    assert not page.locator("img[src=x]").count()
    assert shows(page, f"{site}/task/{job}", folder.name)
    assert not page.locator("img[src=x]").count()


def test_no_page_shows_the_password(served, site):
    (worker,), _ = served.ledger.workers()

    def worker_page():
        with suppress(HTTPError):
            return get(f"{site}/worker/{worker.name}", LOGIN)

    assert "broker_url" in wait_for(worker_page)
    for path in ("workers", f"worker/{worker.name}", "tasks", "broker", "metrics", "api/workers?refresh=1"):
        assert PASSWORD not in get(f"{site}/{path}", LOGIN)


def test_a_login_is_asked_for(site):
    for login in (None, "admin:watch", "admin:żółw"):
        with pytest.raises(HTTPError, match="401") as refused:
            get(f"{site}/tasks", login)
        refused.value.close()


def test_it_will_not_leave_loopback_without_a_login(served, tmp_path):
    words = [*TEXTCOMB, "flower", "--address", "0.0.0.0", "--port", free_port()]
    with Process(words, tmp_path / "log", {"TEXTCOMB_BROKER": served.redis.url}) as flower:
        assert flower.process.wait(120) == 2
    assert "TEXTCOMB_FLOWER_LOGIN" in flower.output()


def test_without_a_login_channels_or_fcntl_it_shows_jobs_and_offers_no_button(make_cluster):
    cluster, port = make_cluster(*user("few", "~textcomb:* resetchannels +@all")), free_port()
    job = cluster.submit(["pass"])
    cluster.redis.client.hset(f"textcomb:job:{job}", mapping={"state": "running", "opened": 0})
    as_on_windows = "import sys, billiard.pool; sys.modules['fcntl'] = None; import textcomb.__main__"
    words = [sys.executable, "-c", as_on_windows, "flower", "--port", port]
    with Process(words, cluster.folder / "log", {"TEXTCOMB_BROKER": cluster.redis.url_of("few")}) as flower:
        wait_for(
            lambda: answers(flower, site := f"http://127.0.0.1:{port}") and job in get(f"{site}/metrics")
        )
        shown = get(f"http://127.0.0.1:{port}/task/{job}")
    assert "STARTED" in shown and "Terminate" not in shown
    assert "no channels" in flower.output()
