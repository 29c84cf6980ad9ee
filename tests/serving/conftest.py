import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
import uvicorn

from relation_tf.serving import live, server
from relation_tf.serving.app import application


@contextmanager
def running(model_dir, token=None, tf_serving=None):
    """A real server in a thread, and a client of it."""
    model = live.LiveModel(model_dir, tf_serving)
    with server._listening("127.0.0.1", 0, token) as listener, model.following():
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        made = uvicorn.Server(server.configured(application(model, token)))
        thread = threading.Thread(target=made.run, args=([listener],))
        thread.start()
        try:
            with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
                client.live = model
                yield client
        finally:
            made.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def client(small_transformer):
    with running(small_transformer.path.parent) as client:
        yield client


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(live, "_POLL_SECONDS", 0.05)
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(running(*arguments, **options))
