WITH overload AS (
  SELECT p.proname AS name,
    CASE WHEN p.proretset THEN 'table' WHEN p.prokind = 'w' THEN 'window'
         WHEN p.prokind = 'a' THEN 'aggregate' ELSE 'scalar' END AS kind,
    CASE
      WHEN t.typname IN ('int2', 'int4', 'int8') THEN 'integer'
      WHEN t.typname IN ('float4', 'float8') THEN 'float'
      WHEN t.typname IN ('json', 'jsonb') THEN 'json'
      WHEN t.typname IN ('time', 'timetz') THEN 'time'
      WHEN t.typname IN ('date', 'timestamp', 'timestamptz', 'interval', 'uuid') THEN t.typname::text
      WHEN t.typname = 'numeric' THEN 'decimal'
      WHEN t.typname = 'bool' THEN 'boolean'
      WHEN t.typname = 'bytea' THEN 'binary'
      WHEN t.typcategory = 'S' THEN 'text'
      WHEN t.typcategory = 'A' OR t.typname IN ('anyarray', 'anycompatiblearray') THEN 'array'
      WHEN t.typcategory = 'P' THEN '-'
      ELSE 'other'
    END AS result,
    (SELECT string_agg(a.name, ',' ORDER BY a.position)
     FROM unnest(p.proargnames, p.proargmodes) WITH ORDINALITY AS a(name, mode, position)
     WHERE p.proretset AND a.mode IN ('o', 't')) AS columns
  FROM pg_proc p
  JOIN pg_type t ON t.oid = p.prorettype
  WHERE p.pronamespace = 'pg_catalog'::regnamespace AND p.proacl IS NULL
    -- Nothing that takes or returns a handle on the server's own objects.
    AND NOT EXISTS (
      SELECT FROM unnest(p.proargtypes::oid[] || p.prorettype) AS used
      WHERE format_type(used, NULL) ~ ('^(internal|cstring|reg|oid|trigger|event_trigger|.*handler|xid|cid|tid'
                                       '|aclitem|pg_|int2vector|void|txid|refcursor)'))
    AND (
      p.proname IN ('pg_size_pretty', 'pg_size_bytes', 'starts_with', 'array_cat', 'textcat', 'hashtext',
                    'hashtextextended', 'jsonb_concat', 'jsonb_contains', 'jsonb_contained', 'jsonb_delete',
                    'jsonb_delete_path', 'jsonb_exists', 'jsonb_exists_all', 'jsonb_exists_any',
                    'lower_inc', 'upper_inc', 'uuid_extract_version')
      -- Volatile functions are out unless they only draw random numbers or read the clock.
      OR p.proname ~ '^(random|random_normal|array_sample|array_shuffle|gen_random_uuid|uuidv[47]|clock_timestamp|timeofday)$'
      OR p.provolatile <> 'v'
        -- Catalogs, settings, identities, large objects, and SQL given as text.
        AND p.proname !~ ('^(pg_|_|binary_upgrade|has_|lo_|txid_|current_|getdatabase|getpg|inet_(client|server)_|to_reg'
                          '|ts_(debug|parse|rewrite|stat|token_type)$|(session|system)_user$|row_security_active$)'
                          '|_to_xml|version$')
        -- The insides of operators, aggregates, indexes and types.
        AND p.proname !~ '(larger|smaller|_sum|inc|dec|_any|_transfn|_canonical|_subdiff|_?send)$'
        AND coalesce(obj_description(p.oid, 'pg_proc'), '') !~ '^(implementation of|aggregate .*function$)'
        AND NOT EXISTS (SELECT FROM pg_amproc WHERE amproc = p.oid))
)
SELECT name,
  -- rank and its kin are also hypothetical-set aggregates.
  CASE WHEN bool_or(kind = 'window') THEN 'window' ELSE min(kind) END,
  CASE WHEN count(DISTINCT result) = 1 THEN min(result) ELSE '-' END,
  min(coalesce(columns, ''))
FROM overload
GROUP BY name
UNION ALL
-- Written like calls, but part of the grammar.
SELECT *, '' FROM (VALUES
  ('coalesce', 'scalar', '-'), ('nullif', 'scalar', '-'), ('greatest', 'scalar', '-'), ('least', 'scalar', '-'),
  ('grouping', 'scalar', 'integer'), ('trim', 'scalar', '-'), ('row', 'scalar', 'other'),
  ('current_date', 'scalar', 'date'), ('current_time', 'scalar', 'time'), ('localtime', 'scalar', 'time'),
  ('current_timestamp', 'scalar', 'timestamptz'), ('localtimestamp', 'scalar', 'timestamp'),
  ('json', 'scalar', 'json'), ('json_array', 'scalar', 'json'), ('json_scalar', 'scalar', 'json'),
  ('json_serialize', 'scalar', 'text'), ('json_exists', 'scalar', 'boolean'), ('json_query', 'scalar', '-'),
  ('json_value', 'scalar', '-'), ('json_arrayagg', 'aggregate', 'json'), ('json_objectagg', 'aggregate', 'json'),
  ('xmlconcat', 'scalar', 'other')
) AS grammar;
