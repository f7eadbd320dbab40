-- Scorecard da0025b5e1d37856, written by sqlscore for sqlite. Plain SQL: no UDF, no Python.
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

CREATE VIEW loans_scored AS
WITH
-- Look up the points of each variable, and add them up.
sqlscore_sum AS (
  SELECT *,
    -- home: 83 to 103 points, bins set by hand
    CASE
      WHEN TRIM(CAST(`home` AS TEXT), ' ') = 'own' THEN 103
      WHEN TRIM(CAST(`home` AS TEXT), ' ') = 'mortgage' THEN 92
      WHEN TRIM(CAST(`home` AS TEXT), ' ') = 'rent' THEN 83
      WHEN TRIM(CAST(`home` AS TEXT), ' ') IS NULL OR TRIM(CAST(`home` AS TEXT), ' ') = '' THEN 90 -- missing
      WHEN LOWER(TRIM(CAST(`home` AS TEXT), ' ')) IN ('na', 'n/a', '#n/a', 'nan', 'null', '?', '.', '<na>', '\n') THEN 90 -- words for missing
      ELSE 90 -- unseen
    END
    -- utilisation: 62 to 113 points, bins set by hand
    + CASE
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) = 8.9999997615814209e-01 THEN 62 -- a cut, as a 32-bit column holds it
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) < -1.0000000000000000e+308 THEN 90 -- minus infinity is missing
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) < 1.0000000000000001e-01 THEN 113
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) < 2.9999999999999999e-01 THEN 108
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) < 5.0000000000000000e-01 THEN 94
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) < 7.5000000000000000e-01 THEN 80
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) < 9.0000000000000002e-01 THEN 65
      WHEN CAST(NULLIF(`utilisation`, '') AS REAL) <= 1.0000000000000000e+308 THEN 62
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- income: 65 to 114 points, bins set by hand
    + CASE
      WHEN CAST(NULLIF(`income`, '') AS REAL) < -1.0000000000000000e+308 THEN 87 -- minus infinity is missing
      WHEN CAST(NULLIF(`income`, '') AS REAL) < 16000 THEN 65
      WHEN CAST(NULLIF(`income`, '') AS REAL) < 27000 THEN 76
      WHEN CAST(NULLIF(`income`, '') AS REAL) < 47000 THEN 91
      WHEN CAST(NULLIF(`income`, '') AS REAL) < 100000 THEN 102
      WHEN CAST(NULLIF(`income`, '') AS REAL) <= 1.0000000000000000e+308 THEN 114
      ELSE 87 -- missing: NULL, NaN or infinite
    END
    -- late_payments: 54 to 97 points, bins set by hand
    + CASE
      WHEN CAST(NULLIF(`late_payments`, '') AS REAL) = -9 THEN 80 -- special
      WHEN CAST(NULLIF(`late_payments`, '') AS REAL) < -1.0000000000000000e+308 THEN 90 -- minus infinity is missing
      WHEN CAST(NULLIF(`late_payments`, '') AS REAL) < 1 THEN 97
      WHEN CAST(NULLIF(`late_payments`, '') AS REAL) < 2 THEN 87
      WHEN CAST(NULLIF(`late_payments`, '') AS REAL) < 3 THEN 68
      WHEN CAST(NULLIF(`late_payments`, '') AS REAL) <= 1.0000000000000000e+308 THEN 54
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- purpose: 71 to 103 points, bins set by hand
    + CASE
      WHEN TRIM(CAST(`purpose` AS TEXT), ' ') = 'car' THEN 103
      WHEN TRIM(CAST(`purpose` AS TEXT), ' ') IN ('education', 'home improvement') THEN 93
      WHEN TRIM(CAST(`purpose` AS TEXT), ' ') = 'debt consolidation' THEN 83
      WHEN TRIM(CAST(`purpose` AS TEXT), ' ') = 'business' THEN 71
      WHEN TRIM(CAST(`purpose` AS TEXT), ' ') IS NULL OR TRIM(CAST(`purpose` AS TEXT), ' ') = '' THEN 71 -- missing
      WHEN LOWER(TRIM(CAST(`purpose` AS TEXT), ' ')) IN ('na', 'n/a', '#n/a', 'nan', 'null', '?', '.', '<na>', '\n') THEN 71 -- words for missing
      ELSE 71 -- unseen
    END
    -- months_employed: 76 to 100 points, bins set by hand
    + CASE
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) < -1.0000000000000000e+308 THEN 90 -- minus infinity is missing
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) < 8 THEN 93
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) < 24 THEN 90
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) < 25 THEN 76
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) < 58 THEN 85
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) < 120 THEN 94
      WHEN CAST(NULLIF(`months_employed`, '') AS REAL) <= 1.0000000000000000e+308 THEN 100
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    AS sqlscore_total
  FROM loans t
)
SELECT
  *,
  sqlscore_total AS score,
  1 / (1 + EXP(-1.5930528216710242e+01 + CAST(3.4657359027997263e-02 AS REAL) * sqlscore_total)) AS pd,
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
    CASE WHEN TRIM(CAST(`home` AS TEXT), ' ') IS NULL OR NOT TRIM(CAST(`home` AS TEXT), ' ') IN ('own', 'mortgage', 'rent') THEN ', home' ELSE '' END ||
    CASE WHEN CASE WHEN CAST(NULLIF(`utilisation`, '') AS REAL) BETWEEN -1.0000000000000000e+308 AND 1.0000000000000000e+308 THEN 0 ELSE 1 END = 1 THEN ', utilisation' ELSE '' END ||
    CASE WHEN CASE WHEN CAST(NULLIF(`late_payments`, '') AS REAL) BETWEEN -1.0000000000000000e+308 AND 1.0000000000000000e+308 THEN 0 ELSE 1 END = 1 THEN ', late_payments' ELSE '' END ||
    CASE WHEN TRIM(CAST(`purpose` AS TEXT), ' ') IS NULL OR NOT TRIM(CAST(`purpose` AS TEXT), ' ') IN ('car', 'education', 'home improvement', 'debt consolidation', 'business') THEN ', purpose' ELSE '' END ||
    CASE WHEN CASE WHEN CAST(NULLIF(`months_employed`, '') AS REAL) BETWEEN -1.0000000000000000e+308 AND 1.0000000000000000e+308 THEN 0 ELSE 1 END = 1 THEN ', months_employed' ELSE '' END, 3) AS flags
FROM sqlscore_sum;
