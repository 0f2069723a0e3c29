import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes a text, or anything else as JSON, and gives its path."""

    def save(content, name, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
