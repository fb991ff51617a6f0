from tests.reading.fuzzing import fuzz


def test_a_damaged_file_gives_values_or_a_clean_error(tmp_path):
    passed = fuzz(tmp_path, range(100))
    assert 30 < passed["inspect"] < 95
    assert min(passed["set_values"], passed["import_params"]) > 10
