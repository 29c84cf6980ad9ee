"""The files in savedmodels/, and the real TF Serving where it is installed."""

import re
import shutil
import socket
import subprocess
import time

import httpx2
import pytest
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

import relation_tf
from tests.tf_serving import MAX_BATCH_SIZE


def test_the_repository_keeps_two_versions_and_admits_our_batches(root):
    folder = root / "savedmodels"
    config = text_format.Parse((folder / "models.config").read_text(), ModelServerConfig())
    (demo,) = config.model_config_list.config
    assert (demo.base_path, demo.model_version_policy.latest.num_versions) == ("/models/demo", 2)
    batching = (folder / "batching.config").read_text()
    assert f"max_batch_size {{ value: {MAX_BATCH_SIZE} }}" in batching
    named = re.findall(r"_file=/models/(.*)", (folder / "compose.yaml").read_text())
    assert named == ["models.config", "batching.config"]


@pytest.mark.skipif(not shutil.which("tensorflow_model_server"), reason="TF Serving is not on PATH")
def test_the_real_server_answers_features_and_text(small_transformer, demo_test, root, tmp_path):
    shutil.copytree(small_transformer.path, tmp_path / "demo/1")
    config = (root / "savedmodels/models.config").read_text().replace("/models", str(tmp_path))
    (tmp_path / "models.config").write_text(config)
    with socket.create_server(("", 0)) as one, socket.create_server(("", 0)) as other:
        grpc_port, rest_port = one.getsockname()[1], other.getsockname()[1]
    command = [
        "tensorflow_model_server",
        f"--port={grpc_port}",
        f"--rest_api_port={rest_port}",
        f"--model_config_file={tmp_path}/models.config",
        "--enable_batching=true",
        f"--batching_parameters_file={root}/savedmodels/batching.config",
    ]
    with subprocess.Popen(command) as process:
        try:
            for _ in range(120):
                try:
                    remote = relation_tf.load(
                        tmp_path / "demo", tf_serving=f"127.0.0.1:{grpc_port}"
                    )
                    break
                except relation_tf.RelationError:
                    time.sleep(0.5)
            assert remote.evaluate(demo_test).f1 == pytest.approx(
                small_transformer.evaluate(demo_test).f1, abs=2
            )
            pair = {"head_start": 0, "head_end": 12, "tail_start": 25, "tail_end": 31}
            pair |= {"text": "Maria Okafor was born in Lisbon.", "head_type": "", "tail_type": ""}
            response = httpx2.post(
                f"http://127.0.0.1:{rest_port}/v1/models/demo:predict",
                json={"signature_name": "classify_text", "instances": [pair]},
            )
            assert response.json()["predictions"][0]["label"] == "born_in"
        finally:
            process.kill()
