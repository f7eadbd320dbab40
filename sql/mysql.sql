-- Scorecard da0025b5e1d37856, written by sqlscore for mysql. Plain SQL: no UDF, no Python.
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
WITH
-- Look up the points of each variable, and add them up.
sqlscore_sum AS (
  SELECT *,
    -- home: 83 to 103 points, bins set by hand
    CASE
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) = 'own' THEN 103
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) = 'mortgage' THEN 92
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) = 'rent' THEN 83
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) IS NULL OR CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) = '' THEN 90 -- missing
      WHEN CAST(LOWER(CONVERT(CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) USING utf8mb4)) AS BINARY) IN ('na', 'n/a', '#n/a', 'nan', 'null', '?', '.', '<na>', _utf8mb4 X'5c6e') THEN 90 -- words for missing
      ELSE 90 -- unseen
    END
    -- utilisation: 62 to 113 points, bins set by hand
    + CASE
      WHEN CAST(`utilisation` AS DOUBLE) = 0.8999999761581421e0 THEN 62 -- a cut, as a 32-bit column holds it
      WHEN CAST(`utilisation` AS DOUBLE) < -1e308 THEN 90 -- minus infinity is missing
      WHEN CAST(`utilisation` AS DOUBLE) < 0.1e0 THEN 113
      WHEN CAST(`utilisation` AS DOUBLE) < 0.3e0 THEN 108
      WHEN CAST(`utilisation` AS DOUBLE) < 0.5e0 THEN 94
      WHEN CAST(`utilisation` AS DOUBLE) < 0.75e0 THEN 80
      WHEN CAST(`utilisation` AS DOUBLE) < 0.9e0 THEN 65
      WHEN CAST(`utilisation` AS DOUBLE) <= 1e308 THEN 62
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- income: 65 to 114 points, bins set by hand
    + CASE
      WHEN CAST(`income` AS DOUBLE) < -1e308 THEN 87 -- minus infinity is missing
      WHEN CAST(`income` AS DOUBLE) < 16000 THEN 65
      WHEN CAST(`income` AS DOUBLE) < 27000 THEN 76
      WHEN CAST(`income` AS DOUBLE) < 47000 THEN 91
      WHEN CAST(`income` AS DOUBLE) < 100000 THEN 102
      WHEN CAST(`income` AS DOUBLE) <= 1e308 THEN 114
      ELSE 87 -- missing: NULL, NaN or infinite
    END
    -- late_payments: 54 to 97 points, bins set by hand
    + CASE
      WHEN CAST(`late_payments` AS DOUBLE) = -9 THEN 80 -- special
      WHEN CAST(`late_payments` AS DOUBLE) < -1e308 THEN 90 -- minus infinity is missing
      WHEN CAST(`late_payments` AS DOUBLE) < 1 THEN 97
      WHEN CAST(`late_payments` AS DOUBLE) < 2 THEN 87
      WHEN CAST(`late_payments` AS DOUBLE) < 3 THEN 68
      WHEN CAST(`late_payments` AS DOUBLE) <= 1e308 THEN 54
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    -- purpose: 71 to 103 points, bins set by hand
    + CASE
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) = 'car' THEN 103
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) IN ('education', 'home improvement') THEN 93
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) = 'debt consolidation' THEN 83
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) = 'business' THEN 71
      WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) IS NULL OR CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) = '' THEN 71 -- missing
      WHEN CAST(LOWER(CONVERT(CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) USING utf8mb4)) AS BINARY) IN ('na', 'n/a', '#n/a', 'nan', 'null', '?', '.', '<na>', _utf8mb4 X'5c6e') THEN 71 -- words for missing
      ELSE 71 -- unseen
    END
    -- months_employed: 76 to 100 points, bins set by hand
    + CASE
      WHEN CAST(`months_employed` AS DOUBLE) < -1e308 THEN 90 -- minus infinity is missing
      WHEN CAST(`months_employed` AS DOUBLE) < 8 THEN 93
      WHEN CAST(`months_employed` AS DOUBLE) < 24 THEN 90
      WHEN CAST(`months_employed` AS DOUBLE) < 25 THEN 76
      WHEN CAST(`months_employed` AS DOUBLE) < 58 THEN 85
      WHEN CAST(`months_employed` AS DOUBLE) < 120 THEN 94
      WHEN CAST(`months_employed` AS DOUBLE) <= 1e308 THEN 100
      ELSE 90 -- missing: NULL, NaN or infinite
    END
    AS sqlscore_total
  FROM loans t
)
SELECT
  *,
  sqlscore_total AS score,
  1 / (1 + EXP(-15.930528216710242e0 + CAST(0.03465735902799726e0 AS DOUBLE) * sqlscore_total)) AS pd,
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
  SUBSTR(CONCAT('',
    CASE WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) IS NULL OR NOT CAST(TRIM(BOTH ' ' FROM CONVERT(`home` USING utf8mb4)) AS BINARY) IN ('own', 'mortgage', 'rent') THEN ', home' ELSE '' END,
    CASE WHEN CASE WHEN CAST(`utilisation` AS DOUBLE) BETWEEN -1e308 AND 1e308 THEN 0 ELSE 1 END = 1 THEN ', utilisation' ELSE '' END,
    CASE WHEN CASE WHEN CAST(`late_payments` AS DOUBLE) BETWEEN -1e308 AND 1e308 THEN 0 ELSE 1 END = 1 THEN ', late_payments' ELSE '' END,
    CASE WHEN CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) IS NULL OR NOT CAST(TRIM(BOTH ' ' FROM CONVERT(`purpose` USING utf8mb4)) AS BINARY) IN ('car', 'education', 'home improvement', 'debt consolidation', 'business') THEN ', purpose' ELSE '' END,
    CASE WHEN CASE WHEN CAST(`months_employed` AS DOUBLE) BETWEEN -1e308 AND 1e308 THEN 0 ELSE 1 END = 1 THEN ', months_employed' ELSE '' END), 3) AS flags
FROM sqlscore_sum;
