import numpy as np
import pytest

import textcomb
from tests.conftest import TICKETS
from textcomb_workers.map import assign_stages

NEW = ["where is my parcel, it is late", "I forgot my pasword", "quantum chromodynamics lattice", "", "the"]


def test_seen_texts_get_their_stored_answer_in_a_batch_singly_and_after_a_reload(tickets, tmp_path):
    tickets.save(tmp_path)
    texts, stored = tickets.texts.to_pylist(), tickets.documents.drop_columns("id")
    for result in (tickets, textcomb.load(tmp_path)):
        placed = result.assign(texts)
        assert placed.select(stored.column_names) == stored
        assert not any(placed["novel"].to_pylist())
    for row in range(0, len(texts), 40):
        assert tickets.assign([texts[row]])["cell"][0] == stored["cell"][row]


def test_a_seen_text_in_other_spacing_goes_where_it_went(tickets):
    placed = tickets.assign([f" {text}  " for text in tickets.texts.to_pylist()])
    assert placed["cell"] == tickets.documents["cell"]


def test_a_new_texts_answer_does_not_depend_on_its_batch(tickets, monkeypatch):
    together = tickets.assign(NEW)
    monkeypatch.setattr(assign_stages, "UNIT_ROWS", 1)
    assert tickets.assign(NEW, jobs=len(NEW)) == together
    assert together["novel"].to_pylist() == [False, False, True, False, False]
    assert together["status"].to_pylist() == ["ok", "ok", "no_terms", "empty", "no_terms"]


@pytest.mark.parametrize("options", [{}, {"measure": "jaccard"}, {"fuzzy": 0.75}, {"terms": "chars"}])
def test_similar_scores_a_query_as_the_run_scored_its_twin(tickets, options):
    result = textcomb.run(tickets.texts, correct=False, **options)
    found = result.similar(result.texts[3].as_py() + " ", count=5)
    assert found["score"][0].as_py() == pytest.approx(1)
    stored = result.neighbours.filter(np.asarray(result.neighbours["row"]) == 3)
    np.testing.assert_allclose(found["score"][1:], stored["score"][:4], rtol=1e-5)


def test_similar_names_the_shared_words(tickets):
    best = tickets.similar("forgot my password xylophone").to_pylist()[0]
    assert "password" in best["shared"] and "xylophone" not in best["shared"]
    assert best["text"] == tickets.texts[best["row"]].as_py()
    assert len(tickets.similar("xylophone")) == len(tickets.similar("")) == 0


def test_assign_gives_the_clusters_name_and_the_users_own_columns(tickets):
    rows = {"id": ["a"], "text": ["I forgot my password"], "Name": ["Ada"], "status": ["open"], "day": [3]}
    [placed] = tickets.assign(rows).to_pylist()
    assert placed["name"] == tickets.describe()[placed["cluster"]].name and placed["status"] == "ok"
    own = {"text": rows["text"][0], "input_Name": "Ada", "input_status": "open", "day": 3}
    assert list(placed.items())[-4:] == list(own.items()) and placed["id"] == "a"


@pytest.mark.parametrize(
    "options", [{}, {"measure": "jaccard", "terms": "chars"}, {"fuzzy": 0.75}, {"recipe": "v2"}, "edited"]
)
def test_one_text_gets_the_answer_that_it_gets_in_a_batch(tickets, options):
    if options == "edited":
        result = tickets.move(rows=np.flatnonzero(tickets.groups() == 0)[:9], to=1).ignore(2)
    else:
        result = textcomb.run(TICKETS, **options) if options else tickets
    stored = result.texts.take(np.flatnonzero(tickets.groups() == 0)[:5]).to_pylist()
    texts = [*stored, *(text[8:] for text in result.texts[:20].to_pylist())]
    texts += ["", "the", "zorblax", "my parcl has not arived", "<p>refund</p>\n> my card", "退款 🙂"]
    placed, found = result.assign(texts).drop_columns(["row", "id", "duplicate_of"]), result.similar(texts)
    for row, text in enumerate(texts):
        assert result.assign([text]).select(placed.column_names) == placed[row : row + 1]
        alone = result.similar(text)
        assert alone == found.filter(found["query"].to_numpy() == row).select(alone.column_names)


def test_assign_gives_the_names_that_saving_carried_over(tickets, tmp_path):
    tickets.rename(0, "Mine").save(tmp_path)
    result, text = tickets.changed(), tickets.texts[int(np.argmax(tickets.groups() == 0))].as_py()
    assert result.assign([text])["name"].to_pylist() != ["Mine"]
    result.save(tmp_path, overwrite=True)
    assert result.assign([text])["name"].to_pylist() == ["Mine"]
