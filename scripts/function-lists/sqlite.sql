-- SQLite declares no result types, and reports every aggregate as a window function.
WITH result(type, names) AS (VALUES
  ('integer', ' count length octet_length instr unicode sign random row_number rank dense_rank ntile
    json_array_length json_valid json_error_position glob like '),
  ('float', ' avg total round julianday percent_rank cume_dist acos acosh asin asinh atan atan2 atanh
    cos cosh degrees exp ln log log10 log2 mod pi pow power radians sin sinh sqrt tan tanh '),
  ('text', ' char concat concat_ws format printf group_concat string_agg hex lower upper ltrim rtrim
    trim quote replace soundex typeof unistr unistr_quote date time datetime strftime timediff
    current_date current_time current_timestamp json_type json_pretty '),
  ('binary', ' unhex zeroblob randomblob ')
)
SELECT name || char(9) ||
  CASE
    WHEN name IN ('row_number', 'rank', 'dense_rank', 'percent_rank', 'cume_dist', 'ntile', 'lag',
                  'lead', 'first_value', 'last_value', 'nth_value') THEN 'window'
    WHEN max(type <> 's') THEN 'aggregate'  -- min and max are scalar when given several arguments
    ELSE 'scalar'
  END || char(9) ||
  coalesce((SELECT type FROM result WHERE instr(replace(names, char(10), ' '), ' ' || name || ' ')), '-')
FROM pragma_function_list
WHERE builtin AND name GLOB '[a-z]*' AND name NOT GLOB 'sqlite_*'
  AND name NOT IN ('changes', 'total_changes', 'last_insert_rowid', 'load_extension', 'subtype')
GROUP BY name
UNION ALL
SELECT column1 || char(9) || 'table' || char(9) || '-' || char(9) ||
  (SELECT group_concat(name) FROM pragma_table_info(column1))
FROM (VALUES ('json_each'), ('json_tree'), ('jsonb_each'), ('jsonb_tree'));
