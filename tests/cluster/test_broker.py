"""Broker URLs, passwords and certificates."""

import shutil
import subprocess
import traceback
from contextlib import closing
from urllib.parse import quote

import pytest
from kombu.exceptions import OperationalError

import textcomb
from tests.servers import PASSWORD, RedisServer, free_port, user, wait_for
from textcomb_workers.app import app
from textcomb_workers.cluster.broker import ACL, Broker, checked_url
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.errors import BrokerError


def refusal(attempt, url):
    """The error, with its causes, as a traceback would show it."""
    with pytest.raises(BrokerError) as caught:
        attempt(url)
    return "".join(traceback.format_exception(caught.value, limit=0))


@pytest.mark.parametrize(
    "url",
    [
        "hunter2@host:6379",
        "amqp://:hunter2@host/",
        "redis://:hunter2/x@host/0",
        "redis://:hunter2#x@host/0",
        "redis://:hunter2?x@host/0",
        "redis://:hunter2;x@host/0",
        "redis://:[hunter2]@host:port/0",
        "redis://:hunter2@host/first",
        "redis://host/0?password=hunter2",
    ],
)
def test_a_bad_url_is_explained_without_being_quoted(url):
    message = refusal(checked_url, url)
    assert "password" in message.lower() and "hunter2" not in message


def test_a_url_is_completed_once():
    assert checked_url(" redis://host\n") == "redis://host:6379/0"
    secure = checked_url("rediss://:word@[::1]/2")
    assert secure == "rediss://:word@[::1]:6379/2?ssl_cert_reqs=required&ssl_check_hostname=true"
    assert checked_url(secure) == checked_url(secure.replace("required", "CERT_REQUIRED")) == secure


def test_errors_name_the_server_and_never_the_password(tmp_path):
    with RedisServer(tmp_path) as server:
        wrong = refusal(Broker.connect, server.url.replace(PASSWORD, "hunter2"))
        assert "refused the one given" in wrong and "hunter2" not in wrong
        assert "wants a password" in refusal(Broker.connect, f"redis://127.0.0.1:{server.port}")
        assert "out of range" in refusal(Broker.connect, server.url + "99")
    gone = refusal(Broker.connect, server.url)
    assert f"Cannot reach Redis at redis://127.0.0.1:{server.port}/0" in gone and PASSWORD not in gone


def test_both_clients_read_an_escaped_password_alike(tmp_path):
    password = "p@ss/w#rd?;% ż"
    with RedisServer(tmp_path, "--requirepass", password) as server:
        url = server.url.replace(PASSWORD, quote(password, safe=""))
        with closing(Broker.connect(url)), app.connection_for_read(url) as connection:
            assert connection.default_channel.client.ping()


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_both_clients_verify_the_certificate_and_its_name(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = [
        "--tls-port",
        port,
        "--tls-cert-file",
        certificate,
        "--tls-key-file",
        key,
        "--tls-auth-clients",
        "no",
    ]
    with RedisServer(tmp_path, *tls):
        unsigned = f"rediss://:{PASSWORD}@127.0.0.1:{port}/0"
        trusted = f"{unsigned}?ssl_ca_certs={certificate}"
        for url in (unsigned, trusted.replace("127.0.0.1", "localhost")):
            assert "CERTIFICATE_VERIFY_FAILED" in refusal(Broker.connect, url)
            for connect in (app.connection_for_read, app.connection_for_write):
                with connect(url) as connection, pytest.raises(OperationalError, match="VERIFY_FAILED"):
                    connection.ensure_connection(max_retries=0)
        with closing(Broker.connect(trusted)), app.connection_for_read(trusted) as connection:
            assert connection.default_channel.client.ping()


def test_celery_takes_only_json():
    assert app.conf.accept_content == ["json"]
    assert app.conf.task_serializer == app.conf.event_serializer == "json"


@pytest.mark.parametrize("password", ["100%", "a[1]%zz", "]["])
def test_a_password_may_hold_brackets_and_a_percent_sign_that_is_no_escape(tmp_path, password):
    with RedisServer(tmp_path, "--requirepass", password) as server:
        url = server.url.replace(PASSWORD, password)
        with closing(Broker.connect(url)), app.connection_for_read(url) as connection:
            assert connection.default_channel.client.ping()
        assert "%25" in refusal(Broker.connect, server.url.replace(PASSWORD, "50%41"))


def test_cluster_mode_is_refused(tmp_path):
    with RedisServer(tmp_path, "--cluster-enabled", "yes", "--cluster-port", free_port()) as server:
        assert "runs in cluster mode" in refusal(Broker.connect, server.url)


@pytest.mark.parametrize(
    "rules", ["~textcomb:* +@all -@scripting", "~other:* +@all", "~textcomb:* +@all -time"]
)
def test_too_few_rights_are_answered_with_the_least_acl(tmp_path, rules):
    with RedisServer(tmp_path, *user("few", rules)) as server:
        assert ACL in refusal(textcomb.jobs, server.url_of("few"))


def test_a_redis_whose_disk_is_full_says_so(tmp_path):
    with RedisServer(tmp_path, "--save", "1000", "1") as server:
        (tmp_path / "dump.rdb").mkdir()
        server.client.bgsave()
        wait_for(lambda: server.client.info("persistence")["rdb_last_bgsave_status"] == "err")
        assert "cannot write to its disk" in refusal(lambda url: Ledger(Broker(url)).workers(), server.url)
