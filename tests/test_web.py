import json
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from annif_client import AnnifClient
from serving import TOKEN, serving

from indexer import IndexerError
from indexer.api import Index
from indexer.db.connection import connect
from indexer.web import guard

TEXT = "Aspirin and wheeze in asthma"
DECISION = {"catalogue": "books", "record_id": "1", "ui": "D900011", "accepted": False}


@pytest.fixture
def http(service):
    with httpx.Client(base_url=service, trust_env=False) as client:
        yield client


def test_annifs_client_gets_what_sql_gives(service, full):
    annif = AnnifClient(api_base=f"{service}/v1/")
    assert [(project["project_id"], project["is_trained"]) for project in annif.projects] == [
        ("mesh", True),
        ("mesh-paper", True),
    ]
    results = annif.suggest("mesh", TEXT, limit=4)
    expected = full.sql(
        "SELECT ui, name, score FROM medline.suggest_mesh(%s, max_results => 4, min_score => 0)", [TEXT]
    )
    assert [(r["uri"].removeprefix("http://id.nlm.nih.gov/mesh/"), r["label"], r["score"]) for r in results] == expected
    assert annif.suggest_batch("mesh", [{"text": TEXT, "document_id": "a"}, {"text": ""}], limit=4) == [
        {"document_id": "a", "results": results},
        {"document_id": None, "results": []},
    ]
    assert 0 < annif.suggest("mesh-paper", TEXT)[0]["score"] < 1


def test_annifs_suggest_takes_an_empty_text_and_a_large_one(http):
    def post(**form):
        return http.post("/v1/projects/mesh/suggest", data=form)

    assert post(text="").json() == {"results": []}
    assert post(limit=3).status_code == 400
    assert post(text=TEXT + "\n\nAsthma." + " " * 1_500_000 + "The end.").json()["results"]


def test_an_invited_site_may_call(full):
    with serving(full.database.url, policy=guard.Policy(origins=["https://opac.example"])) as url:
        headers = {"Origin": "https://opac.example", "Access-Control-Request-Method": "POST"}
        for response in (
            httpx.request(method, f"{url}/v1/health", headers=headers, trust_env=False) for method in ("OPTIONS", "GET")
        ):
            assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (
                200,
                "https://opac.example",
            )


def test_our_own_routes(http, full):
    [first, *_] = http.post("/v1/explain", json={"title": TEXT}).json()["headings"]
    assert (first["sentence"], len(first["neighbours"])) == (TEXT, 5)
    assert http.get("/v1/documents/5/similar?limit=3").json() == [found._asdict() for found in full.similar(5, 3)]
    assert len(http.post("/v1/similar?limit=3", json={"text": TEXT}).json()) == 3
    phrase = http.get("/v1/phrases?limit=1").json()[0]
    assert (
        len(http.get("/v1/phrases/documents", params={"phrase": phrase["phrase"], "limit": 1000}).json())
        == phrase["documents"]
    )
    assert http.post("/v1/mark", json={"text": f"<b>{phrase['phrase']}"}).json()["html"].startswith("&lt;b&gt;<a ")


def test_reconciliation(http):
    assert http.get("/reconcile").json()["versions"] == ["0.2"]
    queries = json.dumps({"a": {"query": "cancer, lung"}, "b": {"query": "astma", "limit": 1}, "c": {"query": "zzz"}})
    answer = http.post("/reconcile", data={"queries": queries}, headers={"Origin": "http://127.0.0.1:3333"})
    assert {key: [(r["id"], r["match"]) for r in found["result"]] for key, found in answer.json().items()} == {
        "a": [("D900012", True)], "b": [("D900011", False)], "c": [],
    }  # fmt: skip
    assert answer.headers["Access-Control-Allow-Origin"] == "http://127.0.0.1:3333"
    assert http.get("/reconcile/suggest?prefix=epi").json()["result"][0]["name"] == "Epilepsy"


def test_only_the_token_writes(http, full):
    assert http.post("/v1/decisions", json=DECISION).status_code == 401
    assert http.post("/v1/decisions", json=DECISION, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert not full.sql("TABLE medline.catalogue_decision")
    assert http.post("/v1/decisions", json=DECISION, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 204
    assert [heading["name"] for heading in http.get("/v1/review?limit=1").json()[0]["headings"]] == ["Aspirin"]
    with Index(full.database.url, reading_seconds=0.1) as reader:
        for query, cause in ("DELETE FROM medline._decision", "read-only"), ("SELECT pg_sleep(5)", "timeout"):
            with pytest.raises(IndexerError, match=cause):
                reader.sql(query)


@pytest.mark.parametrize(
    "headers", [{"Host": "rebound.example"}, {"Origin": "http://127.0.0.1:3333"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_other_sites_get_nothing(http, headers):
    response = http.get("/v1/review", headers=headers)
    assert (response.status_code, response.headers["Content-Type"]) == (403, "application/problem+json")
    assert "Access-Control-Allow-Origin" not in response.headers


def test_bad_requests_and_overload_get_their_status(http, monkeypatch):
    assert http.post("/v1/projects/none/suggest", data={"text": TEXT}).status_code == 404
    assert http.post("/v1/projects/mesh/suggest", data={"text": TEXT, "limit": -1}).status_code == 400
    assert http.post("/v1/projects/mesh/suggest-batch", json={"documents": [{"text": TEXT}] * 33}).status_code == 400
    monkeypatch.setattr(guard, "MAX_BODY_BYTES", 1000)
    assert http.post("/v1/mark", content=b"x" * 1001).status_code == 413
    assert http.post("/v1/mark", content=iter([b"x" * 600] * 2)).status_code == 413
    monkeypatch.setattr(guard, "MAX_IN_FLIGHT", 0)
    assert http.get("/v1/health").headers["Retry-After"] == "1"


def test_it_outlives_the_loss_of_its_database(http, full, server):
    name = full.sql("SELECT current_database()")[0][0]
    with connect(server.url) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        assert http.get("/v1/health").status_code == 503
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert any(time.sleep(0.2) or http.get("/v1/health").is_success for _ in range(20))


def test_an_empty_database_says_what_it_lacks(index):
    with serving(index.database.url) as url:
        response = httpx.post(f"{url}/v1/projects/mesh/suggest", data={"text": TEXT}, trust_env=False)
        assert (response.status_code, "indexer train" in response.text) == (503, True)
        assert httpx.get(f"{url}/review", trust_env=False).is_success


def test_schemathesis_finds_no_server_error(service, tmp_path):
    options = [
        "--checks=not_a_server_error",
        "--seed=0",
        "--max-examples=10",
        "--phases=coverage,fuzzing",
        f"--header=Authorization: Bearer {TOKEN}",
    ]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service}/openapi.json", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
