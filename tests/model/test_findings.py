import pytest
from msgspec.structs import replace

from sqlscore.model.findings import findings
from tests.tables import counted, fit_x

PROTECTED = ["SEX", "personal_status_and_sex", "MaritalStatus", "MARRIAGE", "Age (years)", "applicant_age", "gender2"]
PROTECTED += ["Foreign Worker", "birthdate", "DateOfBirth", "ethnicity", "NACIONALITY", "national_origin"]
ORDINARY = ["mortgage", "average_balance", "percentage", "Essex", "trace", "ExternalRiskEstimate", "age_oldest_tr"]
ORDINARY += ["account_age", "loan_age", "vehicle_age", "AverageMInFile"]


@pytest.mark.parametrize("name", PROTECTED + ORDINARY)
def test_protected_attributes_are_named(loans_card, name):
    card = replace(loans_card, variables=(replace(loans_card.variables[0], name=name),))
    assert any("protected" in text for text in findings(card)) == (name in PROTECTED)


def test_variables_that_the_textbook_would_drop_are_named(loans_card):
    kept = next(one for one in loans_card.screening if one.kept)
    figures = {"low": (0.01, 0.01), "unsure": (0.1, 0.1), "sound": (0.1, 0.01)}
    verdicts = tuple(replace(kept, variable=name, iv=iv, p_value=p) for name, (iv, p) in figures.items())
    assert any(text.endswith("drop them: low, unsure.") for text in findings(replace(loans_card, screening=verdicts)))


@pytest.mark.parametrize("bads", [19, 20])
def test_a_card_that_rests_on_few_bads_says_so(bads):
    card = fit_x(counted((0, 200, 2), (1, 200, bads - 2)))
    assert any("under 20 bads" in text for text in findings(card)) == (bads < 20)


@pytest.mark.parametrize("bads", [220, 600])
def test_a_card_that_hardly_ranks_says_so(bads):
    card = fit_x(counted((0, 2000, 200), (1, 2000, bads)), {"holdout": 0.3}, force=True, cuts=[1])
    assert any("hardly ranks" in text for text in findings(card)) == (bads == 220)
