-- Scorecard da0025b5e1d37856, written by sqlscore for oracle. Plain SQL: no UDF, no Python.
-- This dialect is parsed but never run in sqlscore's tests. Run `sqlscore export --as check` here before you rely on it.
--
-- Score: 411 to 630, higher is safer. Scale: 600 points at odds of 50 goods to one bad, and 20 more double the odds.
-- pd comes from a calibration of the score, so it departs from that scale.
-- A range holds its lower end and not its upper. Text matches exactly, once spaces around it are trimmed.
-- A value that training never saw, or saw in five rows at most, gets the points marked unseen, and flags names its column.
--
-- Inputs:
--   home: text
--   utilisation: any numeric type
--   income: any numeric type
--   late_payments: any numeric type
--   purpose: text
--   months_employed: any numeric type

CREATE OR REPLACE VIEW loans_scored AS
SELECT
  t.*,
  sqlscore_total AS score,
  1 / (1 + EXP(-15.930528216710242e0d + CAST(0.03465735902799726e0d AS BINARY_DOUBLE) * sqlscore_total)) AS pd,
  CASE
    WHEN sqlscore_total >= 587 THEN 'AAA'
    WHEN sqlscore_total >= 572 THEN 'AA'
    WHEN sqlscore_total >= 550 THEN 'A'
    WHEN sqlscore_total >= 538 THEN 'BBB'
    WHEN sqlscore_total >= 529 THEN 'BB'
    WHEN sqlscore_total >= 519 THEN 'B'
    WHEN sqlscore_total >= 505 THEN 'CCC'
    WHEN sqlscore_total >= 490 THEN 'CC'
    ELSE 'C'
  END AS rating,
  -- The inputs whose value training never saw.
  SUBSTR('' ||
    CASE WHEN in1_home IS NULL OR NOT in1_home IN (UTL_I18N.STRING_TO_RAW('own', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('mortgage', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('rent', 'AL32UTF8')) THEN ', home' ELSE '' END ||
    CASE WHEN CASE WHEN in2_utilisation BETWEEN -1e308d AND 1e308d THEN 0 ELSE 1 END = 1 THEN ', utilisation' ELSE '' END ||
    CASE WHEN CASE WHEN in4_late_payments BETWEEN -1e308d AND 1e308d THEN 0 ELSE 1 END = 1 THEN ', late_payments' ELSE '' END ||
    CASE WHEN in5_purpose IS NULL OR NOT in5_purpose IN (UTL_I18N.STRING_TO_RAW('car', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('education', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('home improvement', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('debt consolidation', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('business', 'AL32UTF8')) THEN ', purpose' ELSE '' END ||
    CASE WHEN CASE WHEN in6_months_employed BETWEEN -1e308d AND 1e308d THEN 0 ELSE 1 END = 1 THEN ', months_employed' ELSE '' END, 3) AS flags
FROM loans t
-- Read each input as a double, or as trimmed text that compares exactly.
CROSS APPLY (
  SELECT
    UTL_I18N.STRING_TO_RAW(TRIM(BOTH ' ' FROM TO_CHAR("home")), 'AL32UTF8') AS in1_home,
    CAST("utilisation" AS BINARY_DOUBLE) AS in2_utilisation,
    CAST("income" AS BINARY_DOUBLE) AS in3_income,
    CAST("late_payments" AS BINARY_DOUBLE) AS in4_late_payments,
    UTL_I18N.STRING_TO_RAW(TRIM(BOTH ' ' FROM TO_CHAR("purpose")), 'AL32UTF8') AS in5_purpose,
    CAST("months_employed" AS BINARY_DOUBLE) AS in6_months_employed
  FROM DUAL
) sqlscore_inputs
-- Look up the points of each variable, and add them up.
CROSS APPLY (
  SELECT
    -- home: 83 to 103 points, bins set by hand
    CASE
      WHEN in1_home = UTL_I18N.STRING_TO_RAW('own', 'AL32UTF8') THEN 103
      WHEN in1_home = UTL_I18N.STRING_TO_RAW('mortgage', 'AL32UTF8') THEN 92
      WHEN in1_home = UTL_I18N.STRING_TO_RAW('rent', 'AL32UTF8') THEN 83
      WHEN in1_home IS NULL OR in1_home = UTL_I18N.STRING_TO_RAW('', 'AL32UTF8') THEN 90 -- missing
      WHEN UTL_I18N.STRING_TO_RAW(LOWER(UTL_I18N.RAW_TO_CHAR(in1_home, 'AL32UTF8')), 'AL32UTF8') IN (UTL_I18N.STRING_TO_RAW('na', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('n/a', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('#n/a', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('nan', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('null', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('?', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('.', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('<na>', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('\n', 'AL32UTF8')) THEN 90 -- words for missing
      ELSE 90 -- unseen
    END
    -- utilisation: 62 to 113 points, bins set by hand
    + CASE
      WHEN in2_utilisation = 0.8999999761581421e0d THEN 62 -- a cut, as a 32-bit column holds it
      WHEN in2_utilisation < -1e308d THEN 90 -- minus infinity is missing
      WHEN in2_utilisation < 0.1e0d THEN 113
      WHEN in2_utilisation < 0.3e0d THEN 108
      WHEN in2_utilisation < 0.5e0d THEN 94
      WHEN in2_utilisation < 0.75e0d THEN 80
      WHEN in2_utilisation < 0.9e0d THEN 65
      WHEN in2_utilisation <= 1e308d THEN 62
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- income: 65 to 114 points, bins set by hand
    + CASE
      WHEN in3_income < -1e308d THEN 87 -- minus infinity is missing
      WHEN in3_income < 16000 THEN 65
      WHEN in3_income < 27000 THEN 76
      WHEN in3_income < 47000 THEN 91
      WHEN in3_income < 100000 THEN 102
      WHEN in3_income <= 1e308d THEN 114
      ELSE 87 -- missing: NULL, NaN or infinite
    END
    -- late_payments: 54 to 97 points, bins set by hand
    + CASE
      WHEN in4_late_payments = -9 THEN 80 -- special
      WHEN in4_late_payments < -1e308d THEN 90 -- minus infinity is missing
      WHEN in4_late_payments < 1 THEN 97
      WHEN in4_late_payments < 2 THEN 87
      WHEN in4_late_payments < 3 THEN 68
      WHEN in4_late_payments <= 1e308d THEN 54
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- purpose: 71 to 103 points, bins set by hand
    + CASE
      WHEN in5_purpose = UTL_I18N.STRING_TO_RAW('car', 'AL32UTF8') THEN 103
      WHEN in5_purpose IN (UTL_I18N.STRING_TO_RAW('education', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('home improvement', 'AL32UTF8')) THEN 93
      WHEN in5_purpose = UTL_I18N.STRING_TO_RAW('debt consolidation', 'AL32UTF8') THEN 83
      WHEN in5_purpose = UTL_I18N.STRING_TO_RAW('business', 'AL32UTF8') THEN 71
      WHEN in5_purpose IS NULL OR in5_purpose = UTL_I18N.STRING_TO_RAW('', 'AL32UTF8') THEN 71 -- missing
      WHEN UTL_I18N.STRING_TO_RAW(LOWER(UTL_I18N.RAW_TO_CHAR(in5_purpose, 'AL32UTF8')), 'AL32UTF8') IN (UTL_I18N.STRING_TO_RAW('na', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('n/a', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('#n/a', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('nan', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('null', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('?', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('.', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('<na>', 'AL32UTF8'), UTL_I18N.STRING_TO_RAW('\n', 'AL32UTF8')) THEN 71 -- words for missing
      ELSE 71 -- unseen
    END
    -- months_employed: 76 to 100 points, bins set by hand
    + CASE
      WHEN in6_months_employed < -1e308d THEN 90 -- minus infinity is missing
      WHEN in6_months_employed < 8 THEN 93
      WHEN in6_months_employed < 24 THEN 90
      WHEN in6_months_employed < 25 THEN 76
      WHEN in6_months_employed < 58 THEN 85
      WHEN in6_months_employed < 120 THEN 94
      WHEN in6_months_employed <= 1e308d THEN 100
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    AS sqlscore_total
  FROM DUAL
) sqlscore_sum;
