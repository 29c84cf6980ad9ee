import pytest

import relation_tf


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Saves text or bytes as a file, and reads it."""
    folder = tmp_path_factory.mktemp("read")

    def read(content, encoding="utf-8", name="data.txt", **options):
        (folder / name).write_bytes(
            content.encode(encoding) if isinstance(content, str) else content
        )
        return relation_tf.read(folder / name, **options)

    return read
