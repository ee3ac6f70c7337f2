"""The ledger's rules, on a real Redis. The tests play the workers."""

import pyarrow as pa
import pytest

from tests.cluster import toy
from textcomb import detached
from textcomb.execution.cluster.upload import upload
from textcomb_workers.cluster.keys import HELD, QUEUE, SENT, job_key
from textcomb_workers.cluster.ledger import FORMAT, Attempt, Worker
from textcomb_workers.cluster.status import NoSuchJob, read_all
from textcomb_workers.cluster.store.base import Draft
from textcomb_workers.cluster.store.in_redis import RedisStore
from textcomb_workers.errors import BrokerError, InputError


def heartbeat(cluster, slots=1, attempts=()):
    return cluster.ledger.heartbeat("id", Worker("tester", slots), list(attempts))


def begin(cluster, unit):
    draft = Draft(RedisStore(cluster.broker, unit.job))
    return Attempt(unit, draft.token, "tester"), draft


def complete(cluster, message, plans=None, seconds=0):
    attempt, draft = begin(cluster, message.unit)
    assert cluster.ledger.claim(attempt)
    accepted, messages = cluster.ledger.commit(attempt, draft, plans or {}, seconds)
    assert accepted
    return messages


def run_out(cluster, job, place):
    """Bring the deadlines of the units in this place forward to the past."""
    key = job_key(job, place)
    cluster.redis.client.zadd(key, dict.fromkeys(cluster.redis.client.zrange(key, 0, -1), 1))


@pytest.fixture
def held(cluster):
    """A job whose first unit is leased: the job, the attempt and its draft."""
    job = cluster.submit(["pass"])
    (message,) = heartbeat(cluster).messages
    attempt, draft = begin(cluster, message.unit)
    assert cluster.ledger.claim(attempt)
    draft.put({"script": {"by": "first"}})
    return job, attempt, draft


def test_a_job_waits_for_a_worker_and_counts_as_unfinished(cluster):
    job = cluster.submit(["pass"])
    status = cluster.status(job)
    assert (status.state, status.progress, status.workers, status.seconds_left) == ("queued", 0, [], None)
    assert cluster.redis.client.scard("textcomb:unfinished") == 1
    complete(cluster, heartbeat(cluster).messages[0], {"act": list("abcde")})
    assert cluster.redis.client.scard("textcomb:unfinished") == 5
    cluster.ledger.control("cancel", job)
    assert cluster.redis.client.scard("textcomb:unfinished") == 0
    cluster.ledger.control("retry", job)
    assert cluster.redis.client.scard("textcomb:unfinished") == 5
    assert {cluster.redis.client.ttl(key) for key in cluster.redis.keys(f"*{job}*")} == {-1}


def test_only_the_holder_can_repeat_a_claim(cluster, held):
    _, attempt, _ = held
    assert cluster.ledger.claim(attempt)
    assert not cluster.ledger.claim(begin(cluster, attempt.unit)[0])


def test_the_first_commit_wins_and_a_repeat_of_it_harms_nothing(cluster, held):
    job, attempt, draft = held
    late, late_draft = begin(cluster, attempt.unit)
    late_draft.put({"script": {"by": "late"}})
    assert cluster.ledger.commit(attempt, draft, {"act": ["a"]}, 0)[0]
    assert not cluster.ledger.commit(attempt, draft, {"act": ["a"]}, 0)[0]
    assert not cluster.ledger.commit(late, late_draft, {"act": ["a", "b"]}, 0)[0]
    assert draft.store.read("script", draft.store.find("script")[0]) == {"by": "first"}
    assert cluster.redis.keys(f"*{job}:pack:*") == list(draft.parts)  # the input is spent, too
    assert cluster.status(job).stages[1].units == 1


def test_a_thawed_worker_cannot_revive_a_deleted_job(cluster, held):
    job, attempt, draft = held
    cluster.ledger.control("delete", job)
    assert heartbeat(cluster, attempts=[attempt]).unwanted == [attempt.token]
    assert not cluster.ledger.commit(attempt, draft, {"act": ["a"]}, 0)[0]
    cluster.ledger.abandon(attempt, "failed", "late")
    assert cluster.redis.keys(f"*{job}*") == []


def test_a_draft_that_redis_dropped_is_not_committed(cluster, held):
    _, attempt, draft = held
    draft.discard()
    accepted, messages = cluster.ledger.commit(attempt, draft, {}, 0)
    assert not accepted
    assert [message.unit for message in messages] == [attempt.unit]


def test_leases_are_reclaimed_unless_redis_itself_was_away(cluster, held):
    job, attempt, _ = held
    run_out(cluster, job, HELD)
    cluster.redis.client.delete(*cluster.redis.keys("textcomb:beating*"))
    assert heartbeat(cluster).messages == []
    run_out(cluster, job, HELD)
    assert [message.unit for message in heartbeat(cluster).messages] == [attempt.unit]


def test_an_unclaimed_message_is_sent_again_once_the_queue_is_empty(cluster):
    job = cluster.submit(["pass"])
    messages = heartbeat(cluster).messages
    run_out(cluster, job, SENT)
    cluster.redis.client.lpush(QUEUE, "waiting")
    assert heartbeat(cluster).messages == []
    cluster.redis.client.delete(QUEUE)
    assert heartbeat(cluster).messages == messages


def test_two_jobs_share_the_slots(cluster):
    first = cluster.submit(["pass"])
    running = complete(cluster, heartbeat(cluster, 6).messages[0], {"act": ["row"] * 100})
    assert len(running) == 6
    second = cluster.submit(["pass"])
    for _ in range(12):
        message = running.pop(0)
        running += complete(cluster, message, {"act": ["row"] * 100} if message.stage == "plan" else {})
    assert sorted(message.unit.job for message in running) == sorted([first, second] * 3)


def test_one_slot_goes_to_the_job_that_has_had_less_time(cluster):
    huge = cluster.submit(["pass"])
    (message,) = complete(cluster, heartbeat(cluster).messages[0], {"act": ["row"] * 100}, 1000)
    small, served = cluster.submit(["pass"]), []
    for _ in range(13):
        seconds = 1 if message.unit.job == huge else 0.095
        (message,) = complete(
            cluster, message, {"act": ["row"] * 100} if message.stage == "plan" else {}, seconds
        )
        served.append(message.unit.job)
    assert served == [small] * 11 + [huge, small]


def test_the_ledger_works_in_a_full_redis(cluster, held):
    job, attempt, _ = held
    cluster.redis.client.config_set("maxmemory", 1)
    cluster.ledger.abandon(attempt, "broker", "full")
    assert cluster.status(job).error == "full"
    assert [status.id for status in read_all(cluster.ledger)] == [job]
    assert cluster.ledger.control("delete", job) == "failed"


def test_a_job_expires_without_a_trace(cluster):
    job = cluster.submit(["pass"], keep_days=1e-9)
    cluster.ledger.control("cancel", job)
    assert read_all(cluster.ledger) == []
    assert cluster.redis.keys("textcomb:job*") == []


def test_a_newer_format_is_named(cluster):
    job = cluster.submit(["pass"])
    cluster.redis.client.hset(job_key(job), "format", FORMAT + 1)
    with pytest.raises(InputError, match="Upgrade textcomb"):
        cluster.status(job)
    readable = cluster.submit(["pass"])
    assert [status.id for status in read_all(cluster.ledger)] == [readable]


@pytest.mark.parametrize("suffix", ["0", ":blobs", "*"])
def test_an_unknown_id_is_named(cluster, suffix):
    with pytest.raises(NoSuchJob, match="textcomb jobs"):
        cluster.status(cluster.submit(["pass"]) + suffix)


@pytest.mark.parametrize("policy", ["allkeys-lru", "volatile-ttl"])
def test_a_redis_that_evicts_is_refused(make_cluster, policy):
    with pytest.raises(BrokerError, match=f"may evict .* {policy}"):
        make_cluster("--maxmemory-policy", policy).submit(["pass"])


def streamed(folder, batches):
    request = toy.request([], folder)
    request.source.batches = batches
    return request


BATCH = pa.table({"text": ["many words " * 100] * 10_000})


def test_a_job_too_large_is_refused_before_it_is_all_read(make_cluster, tmp_path):
    cluster, batches = make_cluster("--maxmemory", "60mb"), iter([BATCH] * 1000)
    with pytest.raises(BrokerError, match="will not fit"):
        upload(cluster.ledger, streamed(tmp_path, batches))
    assert len(list(batches)) > 990
    assert cluster.redis.keys("*") == []


def test_jobs_that_wait_keep_the_room_they_were_promised(make_cluster, tmp_path):
    cluster = make_cluster("--maxmemory", "45mb")
    first = upload(cluster.ledger, streamed(tmp_path, iter([BATCH])))
    with pytest.raises(BrokerError, match="will not fit"):
        upload(cluster.ledger, streamed(tmp_path, iter([BATCH])))
    cluster.ledger.control("cancel", first)
    assert upload(cluster.ledger, streamed(tmp_path, iter([BATCH])))


def test_an_interrupted_upload_leaves_nothing(cluster, tmp_path):
    def batches():
        yield from [BATCH] * 3
        drafts = cluster.redis.keys("*")
        assert drafts and all(cluster.redis.client.ttl(key) > 0 for key in drafts)  # were it killed here
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upload(cluster.ledger, streamed(tmp_path, batches()))
    assert cluster.redis.keys("*") == []


def test_an_upload_that_redis_forgot_is_not_submitted(cluster, tmp_path):
    def batches():
        yield from [BATCH] * 3
        cluster.redis.client.flushdb()
        yield BATCH

    with pytest.raises(BrokerError, match="Submit the job again"):
        upload(cluster.ledger, streamed(tmp_path, batches()))
    assert cluster.redis.keys("*") == []


def test_a_job_that_a_stage_refuses_leaves_nothing(cluster):
    with pytest.raises(InputError, match="all-pairs"):
        detached.submit(["text"] * 200_000, broker=cluster.redis.url, all_pairs=0)
    assert cluster.redis.keys("*") == []


def test_a_heartbeat_does_not_lease_a_unit_back_to_an_attempt_that_gave_it_up(cluster, held):
    _, attempt, _ = held
    (message,) = cluster.ledger.abandon(attempt, "failed", "once")
    heartbeat(cluster, attempts=[attempt])
    assert cluster.ledger.claim(begin(cluster, message.unit)[0])


def test_a_unit_is_tried_on_every_worker_before_it_fails_its_job(cluster):
    job, names = cluster.submit(["pass"]), ["a", "b", "c", "d", "e"]
    messages = [m for name in names for m in cluster.ledger.heartbeat(name, Worker(name, 1), []).messages]
    tried = []
    while messages:
        tried.append(messages[0].worker or "c")
        attempt = Attempt(messages[0].unit, "token", tried[-1])
        assert cluster.ledger.claim(attempt)
        messages = cluster.ledger.abandon(attempt, "failed", "100% broken")
    assert sorted(tried) == names
    assert cluster.status(job).error.endswith("failed 5 times: 100% broken. Its last attempt was on e.")
