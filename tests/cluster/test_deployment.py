"""The commands in the deployment files, run as processes. Only addresses, ports and folders are replaced."""

import os
import re
import shlex
import subprocess
import sys
from configparser import ConfigParser
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

import textcomb
from tests.cluster.faults import tables
from tests.cluster.test_flower import answers, get
from tests.servers import PASSWORD, ROOT, Process, Worker, free_port, redis_server, wait_for

SECRETS = {"REDIS_PASSWORD": PASSWORD, "FLOWER_PASSWORD": "watchword", "STORE": "/store"}


def compose():
    def interpolate(match):
        return "$" if match[0] == "$$" else SECRETS.get(match[1], match[2])

    text = re.sub(
        r"\$\$|\$\{(\w+)(?::[-?]([^}]*))?\}", interpolate, (ROOT / "docker-compose.yml").read_text()
    )
    return yaml.safe_load(text)["services"]


def compose_services():
    """Each service's command, environment and health check."""
    for name, service in compose().items():
        kind, *check = service["healthcheck"]["test"]
        check = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
        yield name, (service["command"], service["environment"], check)


def kubernetes_services():
    for path in (ROOT / "deploy" / "kubernetes").glob("*.yaml"):
        for resource in yaml.safe_load_all(path.read_text()):
            if resource["kind"] not in ("Deployment", "StatefulSet"):
                continue
            (container,) = resource["spec"]["template"]["spec"]["containers"]
            env = {"TEXTCOMB_STORE": SECRETS["STORE"]} if "envFrom" in container else {}

            def expand(text, env=env):
                return re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], text)

            for entry in container["env"]:
                secret = entry.get("valueFrom", {}).get("secretKeyRef", {}).get("key", "")
                env[entry["name"]] = SECRETS.get(secret.upper().replace("-", "_")) or expand(entry["value"])
            check = container["readinessProbe"].get("exec", {}).get("command")
            yield container["name"], (list(map(expand, container["args"])), env, check)


@pytest.mark.parametrize("read", [compose_services, kubernetes_services])
def test_the_services_run_a_job_and_pass_their_health_checks(read, tmp_path):
    services, redis_port, flower_port = dict(read()), free_port(), free_port()
    programs = [Path(sys.executable).parent, Path(redis_server()).parent, os.environ["PATH"]]
    url = f"redis://:{PASSWORD}@127.0.0.1:{redis_port}/0"

    def local(text):
        text = (
            str(text).replace("@redis:6379", f"@127.0.0.1:{redis_port}").replace(":5555", f":{flower_port}")
        )
        text = text.replace("/store", str(tmp_path / "store"))
        return text.replace("redis-cli", f"redis-cli -p {redis_port}").replace("0.0.0.0", "127.0.0.1")

    def env(name):
        own = {key: local(value) for key, value in services[name][1].items()}
        return own | {
            "PATH": os.pathsep.join(map(str, programs)),
            "TMPDIR": str(tmp_path / "worker"),
            "no_proxy": "*",
        }

    def start(name, *options):
        words = [*map(local, services[name][0]), *options]
        return stack.enter_context(Process(words, tmp_path / f"{name}.log", env(name)))

    def healthy(name):
        check = list(map(local, services[name][2] or ["true"]))
        return subprocess.run(check, env=env(name), capture_output=True).returncode == 0

    with ExitStack() as stack:
        assert not healthy("redis") and not healthy("worker")
        start("redis", "--port", redis_port, "--bind", "127.0.0.1", "--dir", tmp_path)
        wait_for(lambda: healthy("redis"))
        flower = start("flower", "--port", flower_port)
        worker = Worker(url, tmp_path, "worker", command=services["worker"][0], env=env("worker"))
        with worker:
            tickets = ROOT / "examples" / "tickets.csv"
            worker.ready()
            on_worker = textcomb.run(tickets, broker=url, store=tmp_path / "store")
            assert tables(on_worker) == tables(textcomb.run(tickets))
            wait_for(lambda: answers(flower, f"http://127.0.0.1:{flower_port}"))
            assert "Flower" in get(f"http://127.0.0.1:{flower_port}/tasks", "admin:watchword")
            assert healthy("worker") and healthy("flower")
            assert worker.stop() == 0
        assert not healthy("worker")


def test_compose_publishes_only_on_loopback():
    ports = [port for service in compose().values() for port in service.get("ports", [])]
    assert sorted(ports) == ["127.0.0.1:5555:5555", "127.0.0.1:6379:6379"]


def test_the_image_and_the_systemd_unit_start_the_worker_that_compose_does():
    unit = ConfigParser(interpolation=None)
    unit.read(ROOT / "deploy" / "textcomb-worker.service")
    program, *arguments = shlex.split(unit["Service"]["ExecStart"])
    (default,) = re.findall(r"^CMD (.*)", (ROOT / "deploy" / "Dockerfile").read_text(), re.MULTILINE)
    assert [Path(program).name, *arguments] == yaml.safe_load(default) == compose()["worker"]["command"]
