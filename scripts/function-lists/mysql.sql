-- Runs on MariaDB, beside a table `documented` of the names in MySQL's help.
-- Neither server declares its built-ins' kinds or result types.
WITH known AS (
  SELECT LOWER(name) COLLATE utf8mb4_bin AS name FROM (
    SELECT CONVERT(name USING utf8mb4) AS name FROM documented
    UNION SELECT CONVERT(`function` USING utf8mb4) FROM information_schema.sql_functions
    -- In the grammar of one or both, and in neither listing.
    UNION VALUES ('interval'), ('st_geometryfromtext'), ('st_aswkt'), ('st_aswkb'), ('sha')
  ) AS listed
)
SELECT DISTINCT name,
  CASE
    WHEN name REGEXP '(?x)^(row_number|rank|dense_rank|percent_rank|cume_dist|ntile|lag|lead|(first|last|nth)_value
      |median|percentile_(cont|disc))$' THEN 'window'
    WHEN name REGEXP '(?x)^(avg|bit_(and|or|xor)|count|group_concat|json_(array|object)agg|max|min|std|stddev.*|sum
      |variance|var_(pop|samp)|st_collect)$' THEN 'aggregate'
    ELSE 'scalar'
  END,
  CASE
    WHEN name REGEXP '(?x)^(count|row_number|rank|dense_rank|ntile|ascii|ord|(bit|char|character|octet|json)_length
      |length|instr|locate|position|field|find_in_set|strcmp|sign|crc32|year|quarter|month|week|weekday|weekofyear
      |yearweek|day|dayof.*|hour|minute|second|microsecond|datediff|timestampdiff|to_days|to_seconds|period_.*
      |extract|grouping|isnull|regexp_(instr|like)|json_(contains.*|depth|valid|overlaps))$' THEN 'integer'
    WHEN name REGEXP '(?x)^(a?cos|a?sin|a?tan|atan2|cot|degrees|radians|exp|ln|log|log10|log2|pi|pow|power|rand|sqrt
      |std|stddev.*|variance|var_(pop|samp)|percent_rank|cume_dist)$' THEN 'float'
    WHEN name REGEXP '(?x)^(concat|concat_ws|group_concat|[lu]case|lower|upper|left|right|[lr]pad|[lr]?trim|mid|substr
      |substring|substring_index|replace|repeat|reverse|space|quote|soundex|format|(date|time)_format|dayname
      |monthname|hex|md5|sha[12]?|to_base64|to_char|uuid|bin_to_uuid|regexp_(replace|substr)|json_(type|unquote))$' THEN 'text'
    WHEN name REGEXP '^(date|curdate|current_date|utc_date|last_day|from_days|makedate)$' THEN 'date'
    WHEN name REGEXP '^(time|curtime|current_time|utc_time|maketime|sec_to_time|timediff)$' THEN 'time'
    WHEN name REGEXP '^(timestamp|now|sysdate|(current_|utc_|local)timestamp|localtime|convert_tz)$' THEN 'timestamp'
    ELSE '-'
  END
FROM known
WHERE name NOT REGEXP '(?x)
    lock|wait|gtid|^wsrep|^ps_|^(sleep|benchmark|load_file)$                       # locks, waits, files, replication
  | user$|role|version$|^(database|schemas?|connection_id|uuid_short|sys_guid)$    # the server and the session
  | ^(found_rows|row_count|last_insert_id|default|values|name_const)$
  | ^statement_digest|password|^des_|^(en|de)code$|^encrypt$|^decode_histogram$    # SQL as text, key files, statistics
  | _oracle$|^(div|like|regexp|json_table)$                                        # not calls
';
