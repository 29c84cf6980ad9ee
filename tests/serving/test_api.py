import asyncio
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest
import uvicorn

import relation_tf
from relation_tf import RelationError
from relation_tf.serving import app

BORN = "<e1>Maria Okafor</e1> was born in <e2>Lisbon</e2>."


def ask(client, *examples, **options):
    return client.post("/v1/predict", json={"examples": examples}, **options)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def metric(client, name):
    return float(re.search(rf"^{re.escape(name)} (.*)", client.get("/metrics").text, re.M)[1])


class Held:
    """A runtime that waits to be let go."""

    workers, chunk = 1, 1024

    def __init__(self, client):
        self.runtime = client.live.predictor.runtime
        self.reached, self.go = threading.Event(), threading.Event()
        client.live.predictor = replace(client.live.predictor, runtime=self)

    def __call__(self, batch):
        self.reached.set()
        assert self.go.wait(60)
        if (batch["length"] == 6).any():
            raise KeyError("secret".upper())
        return self.runtime(batch)


def test_it_extracts_as_the_model_does(client, small_transformer):
    text = "It rained.\r\nMaria Okafor was born in Lisbon."
    answer = client.post("/v1/extract", json={"text": text}).json()
    assert answer["relations"] == [each.to_record() for each in small_transformer.extract(text)]
    assert (answer["relations"][0]["offset"], answer["version"]) == (12, 1)
    assert client.post("/v1/extract", json={"text": text, "threshold": 1}).json()["relations"] == []
    for body, status in (({"text": 7}, 422), ([], 422), ({"text": "a " * app.MAX_CHARACTERS}, 413)):
        assert client.post("/v1/extract", json=body).status_code == status


def test_a_request_may_set_its_own_threshold(client):
    def answer(threshold):
        return client.post("/v1/predict", json={"examples": [BORN], "threshold": threshold})

    assert answer(1).json()["predictions"][0]["predicted"] == "no_relation"
    assert answer(0).json()["predictions"][0]["predicted"] != "no_relation"
    assert answer("high").status_code == 422


def test_it_answers_as_the_model_does(client, small_transformer, demo_test):
    records = [{**each.to_record(), "mine": ["😀", 1]} for each in demo_test[:20]] + [BORN]
    expected = [each.to_record() for each in small_transformer.predict(records)]
    assert ask(client, *records).json() == {"predictions": expected, "version": 1}
    assert ask(client).json() == {"predictions": [], "version": 1}
    assert client.get("/healthz").json() == {"status": "ok", "model": "transformer", "version": 1}
    explained = client.post("/v1/explain", json={"examples": [BORN]}).json()["explanations"]
    assert explained == [small_transformer.explain(BORN)[0].to_record()]
    assert metric(client, 'relation_tf_requests_total{route="/v1/predict",status="200"}') >= 2


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"examples": [NaN]}', 400, "not JSON"),
        (b'{"examples": ["\\ud83d"]}', 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b"[]", 422, "not an object"),
        (b"{}", 422, "no list of examples"),
        (b'{"examples": ["unmarked"]}', 422, "example 1"),
        (
            b'{"examples": [{"text":"a","head":{"start":0,"end":9},"tail":{"type":"DCT"}}]}',
            422,
            "outside the text",
        ),
        (json.dumps({"examples": [BORN] * 1001}).encode(), 413, "at most 1000"),
        (b" " * (app.MAX_BODY_BYTES + 1), 413, "4 MiB"),
        (iter([b" " * 2**20] * 5), 413, "4 MiB"),
    ],
    ids=range(11),
)
def test_a_bad_request_gets_its_cause(client, body, status, cause):
    response = client.post("/v1/predict", content=body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_byte_order_mark_does_no_harm(client):
    body = json.dumps({"examples": [BORN]}).encode("utf-8-sig")
    assert client.post("/v1/predict", content=body).json() == ask(client, BORN).json()


def test_requests_that_wait_share_a_batch_and_too_many_are_refused(
    serve, small_transformer, demo_test, monkeypatch, caplog
):
    monkeypatch.setattr(app, "MAX_WAITING", 9)
    client, examples = serve(small_transformer.path), demo_test[:8]
    held = Held(client)
    with ThreadPoolExecutor(10) as clients:
        first = clients.submit(ask, client, BORN)
        assert held.reached.wait(60)
        later = [clients.submit(ask, client, each.to_record()) for each in examples]
        failing = clients.submit(ask, client, "<e1>secret</e1> and <e2>b</e2>")
        until(lambda: metric(client, "relation_tf_queue_examples") == 9)
        refused = ask(client, BORN)
        held.go.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert (first.result().status_code, failing.result().status_code) == (200, 500)
    assert [each.result().json()["predictions"] for each in later] == [
        [each.to_record()] for each in small_transformer.predict(examples)
    ]
    assert metric(client, "relation_tf_batch_examples_count") == 2
    assert ("KeyError" in caplog.text, "SECRET" in caplog.text) == (True, False)


def test_it_follows_sound_versions_and_drops_no_request(
    serve, small_transformer, demo_model, tmp_path, caplog
):
    shutil.copytree(small_transformer.path, tmp_path / "1")
    client, done = serve(tmp_path), threading.Event()
    models = {1: small_transformer, 2: demo_model, 4: small_transformer}
    expected = {number: model.predict(BORN)[0].scores for number, model in models.items()}

    def keep_asking():
        while not done.wait(0.01):
            answer = ask(client, BORN).json()
            assert answer["predictions"][0]["scores"] == pytest.approx(expected[answer["version"]])

    def version():
        return ask(client, BORN).json()["version"]

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            shutil.copytree(
                demo_model.path, tmp_path / "2", ignore=shutil.ignore_patterns("*.index")
            )
            until(lambda: "variables.index' is missing" in caplog.text)
            assert version() == 1
            shutil.copy(demo_model.path / "variables/variables.index", tmp_path / "2/variables")
            until(lambda: version() == 2)
            (tmp_path / "3").mkdir()
            until(lambda: "3: the bundle is damaged" in caplog.text)
            assert version() == 2
            shutil.copytree(small_transformer.path, tmp_path / "4")
            until(lambda: version() == 4)
        finally:
            done.set()
    asking.result()
    (tmp_path / "5").mkdir()
    assert serve(tmp_path).get("/healthz").json()["version"] == 4


def test_behind_tf_serving_it_keeps_its_version_until_the_server_has_the_next(
    serve, demo_model, directed_model, tf_serving, tmp_path, caplog
):
    folder = tmp_path / "mine"
    tf_serving.load(shutil.copytree(demo_model.path, folder / "1"))
    client = serve(folder, tf_serving=tf_serving.address)
    shutil.copytree(demo_model.path, tmp_path / "next").rename(folder / "2")
    until(lambda: "version 2 of 'mine'" in caplog.text)
    assert ask(client, BORN).json()["version"] == 1
    tf_serving.models["mine", 2] = tf_serving.models["mine", 1]
    until(lambda: ask(client, BORN).json()["version"] == 2)
    assert tf_serving.asked[-1] == ("mine", 2)
    for weight in tf_serving.models["mine", 1].weights:
        weight.assign(weight / 2)
    for other in (demo_model, directed_model):  # With the same inputs, and with others.
        with pytest.raises(RelationError, match="Serve this folder there"):
            relation_tf.load(other.path, tf_serving=f"{tf_serving.address}/mine")
    tf_serving.server.stop(0).wait()
    response = ask(client, BORN)
    assert (response.status_code, "does not answer" in response.text) == (503, True)


def test_a_token_guards_the_model_and_without_one_the_name_does(serve, client, small_transformer):
    guarded = serve(small_transformer.path, token="s3cret")
    for header, status in {
        b"": 401,
        b"Bearer \xe9": 401,
        b"s3cret": 401,
        b"bearer s3cret": 200,
    }.items():
        assert ask(guarded, BORN, headers={b"Authorization": header}).status_code == status
    paths = ("/metrics", "/healthz", "/")
    assert [guarded.get(path).status_code for path in paths] == [401, 200, 200]
    assert ask(client, BORN, headers={"Host": "localhost:8000"}).status_code == 200
    assert ask(client, BORN, headers={"Host": "localhost.example.org"}).status_code == 403


def test_it_refuses_an_open_address_without_a_token_and_a_busy_port(client, monkeypatch, tmp_path):
    monkeypatch.delenv("RELATION_TF_TOKEN", raising=False)
    with pytest.raises(RelationError, match="needs a bearer token"):
        relation_tf.serve(tmp_path, host="0.0.0.0", port=0)
    with pytest.raises(RelationError, match="already in use"):
        relation_tf.serve(tmp_path, port=client.base_url.port)
    with pytest.raises(RelationError, match="holds no trained model"):
        relation_tf.serve(tmp_path, port=0)


def test_sigterm_lets_a_request_finish_and_the_log_holds_no_text(small_transformer, root):
    command = [sys.executable, "-X", "importtime", root / "scripts/serve.py", "--port=0"]
    command += ["--model_dir", small_transformer.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while not (found := re.search(r"at http://127.0.0.1:(\d+)\n", log[-200:])):
                log += next(process.stderr)
            url = f"http://127.0.0.1:{found[1]}/v1/predict"
            assert httpx2.post(f"{url}?Okafor", json={"examples": ["Okafor"]}).status_code == 422
            body = json.dumps({"examples": [BORN]}).encode()
            head = f"POST /v1/predict HTTP/1.1\r\nContent-Length: {len(body)}\r\nHost: localhost"
            with socket.create_connection(("127.0.0.1", found[1])) as connection:
                connection.sendall(f"{head}\r\nExpect: 100-continue\r\n\r\n".encode())
                assert b"100 Continue" in connection.recv(100)
                process.send_signal(signal.SIGTERM)
                time.sleep(0.5)
                connection.sendall(body)
                assert b'"predicted":"born_in"' in connection.makefile("rb").read()
            log += process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, "Okafor" in log, " tensorflow\n" in log) == (0, False, False)


def test_schemathesis_finds_no_server_error(client, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json"]
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command += ["--checks", checks, "--max-examples=30", "--seed=0", "--no-color"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "Tested: 4" in done.stdout) == (0, True), done.stdout


def test_it_serves_from_a_notebooks_thread(small_transformer, monkeypatch):
    started = []

    async def startup(server, sockets):
        started.append(threading.current_thread())
        server.should_exit = True

    async def cell():
        relation_tf.serve(small_transformer.path, port=0)

    monkeypatch.setattr(uvicorn.Server, "startup", startup)
    asyncio.run(cell())
    assert len(started) == 1
    assert started != [threading.current_thread()]
    with pytest.raises(RelationError, match="Give a path"):
        relation_tf.serve(small_transformer)
