import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from frodo_zynq_flow import cache


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FRODO_ZYNQ_CACHE", str(tmp_path / "cache"))


def test_the_digest_follows_content_and_not_location(tmp_path):
    for name, text in [("a", "one"), ("b", "one"), ("c", "two")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(text)
    a, b, c = (cache.digest([tmp_path / name]) for name in "abc")
    assert a == b != c
    assert cache.digest(["ab", "c"]) != cache.digest(["a", "bc"])


def test_racing_callers_build_once():
    calls = []

    def make(folder):
        calls.append(folder)
        time.sleep(0.2)
        (folder / "result").write_text("built")

    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda _: (cache.build("x", ["1"], make) / "result").read_text(), range(4))
    assert list(texts) == ["built"] * 4
    assert len(calls) == 1


def test_a_failed_build_leaves_nothing():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.build("x", ["1"], fail)
    assert list(cache.build("x", ["1"], lambda folder: None).iterdir()) == []
