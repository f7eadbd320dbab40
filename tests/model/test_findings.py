import re

import pytest
from msgspec.structs import replace

from sqlscore.model.cautions import with_cautions
from sqlscore.model.findings import CODES
from tests.generated import ROOT
from tests.tables import counted, fit_x

PROTECTED = ["SEX", "personal_status_and_sex", "MaritalStatus", "MARRIAGE", "gender2"]
PROTECTED += ["Foreign Worker", "ethnicity", "NACIONALITY", "national_origin"]
SENSITIVE = ["Age (years)", "applicant_age", "birthdate", "DateOfBirth", "addr_state", "zip_code"]
ORDINARY = ["mortgage", "average_balance", "percentage", "Essex", "trace", "ExternalRiskEstimate", "age_oldest_tr"]
ORDINARY += ["account_age", "loan_age", "vehicle_age", "AverageMInFile"]


def codes(card):
    return {finding.code for finding in with_cautions(card).findings}


@pytest.mark.parametrize("name", PROTECTED + SENSITIVE + ORDINARY)
def test_protected_and_sensitive_attributes_are_named(loans_card, name):
    found = codes(replace(loans_card, variables=(replace(loans_card.variables[0], name=name),)))
    assert ("protected" in found, "sensitive" in found) == (name in PROTECTED, name in SENSITIVE)


@pytest.mark.parametrize(
    ("iv", "p_value", "chance_p"), [(0.01, 0.01, 0.01), (0.1, 0.1, 0.01), (0.1, 0.01, 0.1), (0.1, 0.01, 0.01)]
)
def test_a_variable_that_the_textbook_would_drop_is_named(loans_card, iv, p_value, chance_p):
    kept = replace(next(one for one in loans_card.screening if one.kept), iv=iv, p_value=p_value, chance_p=chance_p)
    assert ("weak-variable" in codes(replace(loans_card, screening=(kept,)))) == (
        iv < 0.02 or max(p_value, chance_p) > 0.05
    )


def test_every_code_is_documented():
    page = (ROOT / "docs" / "findings.md").read_text()
    assert dict(re.findall(r"^\| `([a-z-]+)` \| (critical|warning|info) \|", page, re.MULTILINE)) == CODES


@pytest.mark.parametrize("bads", [19, 20])
def test_a_card_that_rests_on_few_bads_says_so(bads):
    card = fit_x(counted((0, 200, 2), (1, 200, bads - 2)))
    assert ("few-outcomes" in codes(card)) == (bads < 20)


@pytest.mark.parametrize("bads", [220, 600])
def test_a_card_that_hardly_ranks_says_so(bads):
    card = fit_x(counted((0, 2000, 200), (1, 2000, bads)), {"holdout": 0.3}, force=True, cuts=[1])
    assert ("weak-ranking" in codes(card)) == (bads == 220)
