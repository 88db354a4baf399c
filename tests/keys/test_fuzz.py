from tests.keys import fuzzer

RUNS = 3000


def test_a_short_seeded_run_finds_nothing():
    result = fuzzer.fuzz("-seed=1", f"-runs={RUNS}")
    assert result.returncode == 0, result.stderr[-3000:]
    assert f"Done {RUNS} runs" in result.stderr
