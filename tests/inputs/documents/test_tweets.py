import json
from datetime import datetime

import pytest

from tests.inputs.conftest import read_all
from tests.inputs.test_formats import zipped

TWEET = {"id_str": "1050118621198921728", "full_text": "late &amp; lost", "favorite_count": "3"}
TWEET["created_at"] = "Wed Oct 10 20:19:24 +0000 2018"


def script(name, items):
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=2)}"


@pytest.mark.parametrize("item", [{"tweet": TWEET}, TWEET])
def test_a_tweet_keeps_its_id_time_and_likes(saved, item):
    found = read_all(saved("any.js", script("tweets", [item])))
    assert (found.ids, found.texts) == ([TWEET["id_str"]], ["late & lost"])
    assert found.table.select(["time", "likes"]).to_pylist() == [
        {"time": datetime(2018, 10, 10, 20, 19, 24), "likes": 3}
    ]


def test_a_whole_archive_gives_only_its_tweets(saved):
    tweets = script("tweets", [{"tweet": TWEET}])
    files = {"data/tweets.js": tweets, "data/tweets-part1.js": tweets, "data/like.js": script("like", [])}
    files |= {"data/README.txt": "About this archive", "assets/LICENSE": "Terms"}
    assert read_all(saved("a.zip", zipped(files))).texts == ["late & lost"] * 2


def test_direct_messages_and_likes_are_read_when_named(saved):
    sent = [{"messageCreate": {"senderId": "7", "text": text}} for text in ("second", "first")]
    messages = script("direct_messages", [{"dmConversation": {"conversationId": "7-8", "messages": sent}}])
    assert read_all(saved("a.js", messages)).texts == ["first", "second"]
    likes = script("like", [{"like": {"tweetId": "1", "fullText": "my parcel is late"}}])
    assert read_all(saved("b.js", likes)).texts == ["my parcel is late"]
