from tests.operations.contract import check_contract


def test_generated_requests_get_only_documented_answers(tmp_path):
    outcome = check_contract(tmp_path, examples=5)
    assert not outcome.failed, outcome.report
    assert outcome.requests > 100
