-- Scorecard da0025b5e1d37856, written by sqlscore for clickhouse. Plain SQL: no UDF, no Python.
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

-- The view reads its table with its reader's rights, so row-level security holds, and a reader needs SELECT on both.
-- To read with the owner's rights instead, export with --owner-rights.
CREATE OR REPLACE VIEW loans_scored SQL SECURITY INVOKER AS
WITH
-- Read each input as a double, or as trimmed text that compares exactly.
sqlscore_inputs AS (
  SELECT *,
    TRIM(BOTH ' ' FROM CAST("home" AS Nullable(String))) AS in1_home,
    CAST("utilisation" AS Nullable(Float64)) AS in2_utilisation,
    CAST("income" AS Nullable(Float64)) AS in3_income,
    CAST("late_payments" AS Nullable(Float64)) AS in4_late_payments,
    TRIM(BOTH ' ' FROM CAST("purpose" AS Nullable(String))) AS in5_purpose,
    CAST("months_employed" AS Nullable(Float64)) AS in6_months_employed
  FROM loans t
),
-- Look up the points of each variable, and add them up.
sqlscore_sum AS (
  SELECT *,
    -- home: 83 to 103 points, bins set by hand
    CASE
      WHEN in1_home = 'own' THEN 103
      WHEN in1_home = 'mortgage' THEN 92
      WHEN in1_home = 'rent' THEN 83
      WHEN in1_home IS NULL OR in1_home = '' THEN 90 -- missing
      WHEN LOWER(in1_home) IN ('na', 'n/a', '#n/a', 'nan', 'null', '?', '.', '<na>', '\\n') THEN 90 -- words for missing
      ELSE 90 -- unseen
    END
    -- utilisation: 62 to 113 points, bins set by hand
    + CASE
      WHEN in2_utilisation = 0.8999999761581421e0 THEN 62 -- a cut, as a 32-bit column holds it
      WHEN in2_utilisation < -1e308 THEN 90 -- minus infinity is missing
      WHEN in2_utilisation < 0.1e0 THEN 113
      WHEN in2_utilisation < 0.3e0 THEN 108
      WHEN in2_utilisation < 0.5e0 THEN 94
      WHEN in2_utilisation < 0.75e0 THEN 80
      WHEN in2_utilisation < 0.9e0 THEN 65
      WHEN in2_utilisation <= 1e308 THEN 62
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- income: 65 to 114 points, bins set by hand
    + CASE
      WHEN in3_income < -1e308 THEN 87 -- minus infinity is missing
      WHEN in3_income < 16000 THEN 65
      WHEN in3_income < 27000 THEN 76
      WHEN in3_income < 47000 THEN 91
      WHEN in3_income < 100000 THEN 102
      WHEN in3_income <= 1e308 THEN 114
      ELSE 87 -- missing: NULL, NaN or infinite
    END
    -- late_payments: 54 to 97 points, bins set by hand
    + CASE
      WHEN in4_late_payments = -9 THEN 80 -- special
      WHEN in4_late_payments < -1e308 THEN 90 -- minus infinity is missing
      WHEN in4_late_payments < 1 THEN 97
      WHEN in4_late_payments < 2 THEN 87
      WHEN in4_late_payments < 3 THEN 68
      WHEN in4_late_payments <= 1e308 THEN 54
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- purpose: 71 to 103 points, bins set by hand
    + CASE
      WHEN in5_purpose = 'car' THEN 103
      WHEN in5_purpose IN ('education', 'home improvement') THEN 93
      WHEN in5_purpose = 'debt consolidation' THEN 83
      WHEN in5_purpose = 'business' THEN 71
      WHEN in5_purpose IS NULL OR in5_purpose = '' THEN 71 -- missing
      WHEN LOWER(in5_purpose) IN ('na', 'n/a', '#n/a', 'nan', 'null', '?', '.', '<na>', '\\n') THEN 71 -- words for missing
      ELSE 71 -- unseen
    END
    -- months_employed: 76 to 100 points, bins set by hand
    + CASE
      WHEN in6_months_employed < -1e308 THEN 90 -- minus infinity is missing
      WHEN in6_months_employed < 8 THEN 93
      WHEN in6_months_employed < 24 THEN 90
      WHEN in6_months_employed < 25 THEN 76
      WHEN in6_months_employed < 58 THEN 85
      WHEN in6_months_employed < 120 THEN 94
      WHEN in6_months_employed <= 1e308 THEN 100
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    AS sqlscore_total
  FROM sqlscore_inputs
)
SELECT
  * EXCEPT (in1_home, in2_utilisation, in3_income, in4_late_payments, in5_purpose, in6_months_employed, sqlscore_total),
  sqlscore_total AS score,
  1 / (1 + EXP(-15.930528216710242e0 + CAST(0.03465735902799726e0 AS Nullable(Float64)) * sqlscore_total)) AS pd,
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
    CASE WHEN in1_home IS NULL OR NOT in1_home IN ('own', 'mortgage', 'rent') THEN ', home' ELSE '' END ||
    CASE WHEN CASE WHEN in2_utilisation BETWEEN -1e308 AND 1e308 THEN 0 ELSE 1 END = 1 THEN ', utilisation' ELSE '' END ||
    CASE WHEN CASE WHEN in4_late_payments BETWEEN -1e308 AND 1e308 THEN 0 ELSE 1 END = 1 THEN ', late_payments' ELSE '' END ||
    CASE WHEN in5_purpose IS NULL OR NOT in5_purpose IN ('car', 'education', 'home improvement', 'debt consolidation', 'business') THEN ', purpose' ELSE '' END ||
    CASE WHEN CASE WHEN in6_months_employed BETWEEN -1e308 AND 1e308 THEN 0 ELSE 1 END = 1 THEN ', months_employed' ELSE '' END, 3) AS flags
FROM sqlscore_sum;
