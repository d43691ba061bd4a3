//! The queries on the system tables.
//!
//! Nearly all are plain scans, so their time is linear whatever the statistics say. OIDs below
//! 16384 belong to objects that come with the server.

/// `alike` is a table with the same owner and grants. Asking for its privileges instead spares the
/// server a cache miss for every table. The answer is NULL if that table has just been dropped.
pub(in crate::postgres) const USER_RELATIONS: &str = "
    SELECT oid, relnamespace, relname, relkind, relowner, relispartition, reltuples, relpages,
           relrowsecurity, relforcerowsecurity, reloptions,
           pg_catalog.min(oid) OVER (PARTITION BY relowner, relacl::text COLLATE \"C\") AS alike
    FROM pg_catalog.pg_class
    WHERE oid >= 16384::oid AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'";

pub(super) const ROLE: &str = "
    SELECT rolsuper OR rolbypassrls, pg_catalog.current_schemas(false)
    FROM pg_catalog.pg_roles WHERE rolname = current_user";

pub(super) const SCHEMAS: &str = "
    SELECT oid, nspname, pg_catalog.pg_get_userbyid(nspowner),
           pg_catalog.has_schema_privilege(oid, 'USAGE')
    FROM pg_catalog.pg_namespace
    WHERE nspname NOT IN ('pg_catalog', 'information_schema')";

pub(super) const RELATIONS: &str = "
    SELECT oid, relnamespace, relname, relkind, relispartition,
           CASE WHEN relpages > 0 AND reltuples >= 0 THEN reltuples::bigint END,
           coalesce(pg_catalog.has_table_privilege(alike, 'SELECT'),
                    pg_catalog.has_table_privilege(oid, 'SELECT')),
           relrowsecurity,
           relrowsecurity AND NOT relforcerowsecurity AND pg_catalog.pg_has_role(relowner, 'USAGE'),
           CASE WHEN relkind = 'v' THEN (
               SELECT option_value::boolean FROM pg_catalog.pg_options_to_table(reloptions)
               WHERE option_name = 'security_invoker') END
    FROM ({relations}) AS relations";

pub(super) const ATTRIBUTES: &str = "
    SELECT attrelid, attnum, attname, atttypid, atttypmod, attcollation, attnotnull,
           attgenerated = 'v',
           attacl IS NOT NULL AND pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT')
    FROM pg_catalog.pg_attribute
    WHERE attrelid >= 16384::oid AND attnum > 0 AND NOT attisdropped";

/// The columns that each generated column reads. Deparsing the expression would lock its table.
pub(super) const GENERATION_SOURCES: &str = "
    SELECT DISTINCT adrelid, adnum, found[1]
    FROM pg_catalog.pg_attrdef,
         pg_catalog.regexp_matches(adbin::text, ':varattno ([0-9]+)', 'g') AS found
    WHERE adbin::text LIKE '%:varattno %' ORDER BY 1, 2, 3";

/// The columns that row security policies read, less enums that they compare with a constant.
pub(super) const POLICY_COLUMNS: &str = "
    SELECT DISTINCT attrelid, attnum
    FROM pg_catalog.pg_policy AS policy
    JOIN pg_catalog.pg_depend ON classid = policy.tableoid AND objid = policy.oid
     AND refclassid = 'pg_catalog.pg_class'::regclass::oid
    JOIN pg_catalog.pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE atttypid < 16384::oid OR polqual::text NOT LIKE '%:consttype ' || atttypid::text || ' %'";

/// The database's default goes unnamed.
pub(super) const COLLATIONS: &str = "
    SELECT oid, collname, collisdeterministic FROM pg_catalog.pg_collation WHERE oid <> 100::oid";

pub(super) const COMMENTS: &str = "
    SELECT objoid, objsubid, description FROM pg_catalog.pg_description
    WHERE objoid >= 16384::oid AND classoid = 'pg_catalog.pg_class'::regclass::oid";

pub(super) const UNIQUE_INDEXES: &str = "
    SELECT indrelid, indisprimary, indnkeyatts, indkey, indexrelid FROM pg_catalog.pg_index
    WHERE indrelid >= 16384::oid AND indisunique AND indisvalid AND indpred IS NULL
    ORDER BY indexrelid";

pub(super) const REFERENCES: &str = "
    SELECT conrelid, confrelid, conkey, confkey, conparentid <> 0::oid
    FROM pg_catalog.pg_constraint WHERE contype = 'f' ORDER BY oid";

pub(super) const PARENTS: &str =
    "SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits ORDER BY inhseqno";

/// What each view reads: a relation, or NULL for a function that could read anything.
pub(super) const VIEW_INPUTS: &str = "
    SELECT DISTINCT ev_class,
           CASE refclassid WHEN 'pg_catalog.pg_class'::regclass::oid THEN refobjid END
    FROM pg_catalog.pg_rewrite AS rule
    JOIN pg_catalog.pg_depend
      ON classid = 'pg_catalog.pg_rewrite'::regclass::oid AND objid = rule.oid
    WHERE rule.oid >= 16384::oid AND ev_type = '1' AND CASE refclassid
        WHEN 'pg_catalog.pg_class'::regclass::oid THEN refobjid <> ev_class
        WHEN 'pg_catalog.pg_proc'::regclass::oid THEN (
            SELECT prosecdef OR provolatile <> 'i' AND lanname NOT IN ('c', 'internal')
            FROM pg_catalog.pg_proc AS proc
            JOIN pg_catalog.pg_language AS language ON language.oid = prolang
            WHERE proc.oid = refobjid) END
    ORDER BY 1, 2";

/// For each view: its rows in `pg_class` and `pg_rewrite`, and those of its functions in `pg_proc`.
pub(super) const VIEW_ROW_VERSIONS: &str = "
    SELECT oid, 'pg_class', oid, xmin FROM pg_catalog.pg_class
    WHERE oid >= 16384::oid AND relkind = 'v'
    UNION ALL
    SELECT ev_class, 'pg_rewrite', oid, xmin FROM pg_catalog.pg_rewrite
    WHERE oid >= 16384::oid AND ev_type = '1'
    UNION ALL
    SELECT ev_class, 'pg_proc', refobjid, (SELECT xmin FROM pg_catalog.pg_proc WHERE oid = refobjid)
    FROM pg_catalog.pg_rewrite AS rule
    JOIN pg_catalog.pg_depend
      ON classid = 'pg_catalog.pg_rewrite'::regclass::oid AND objid = rule.oid
    WHERE rule.oid >= 16384::oid AND ev_type = '1'
      AND refclassid = 'pg_catalog.pg_proc'::regclass::oid
    ORDER BY 1, 2, 3";

pub(super) const DOMAIN_BASE_TYPES: &str =
    "SELECT oid, typbasetype FROM pg_catalog.pg_type WHERE typtype = 'd'";

pub(super) const EXTENSION_MEMBERS: &str = "
    SELECT classid = 'pg_catalog.pg_class'::regclass::oid, objid FROM pg_catalog.pg_depend
    WHERE refclassid = 'pg_catalog.pg_extension'::regclass::oid AND deptype = 'e' AND classid IN (
        'pg_catalog.pg_class'::regclass::oid, 'pg_catalog.pg_namespace'::regclass::oid)";

pub(super) const FUNCTIONS: &str = "
    SELECT DISTINCT nspname, proname, proc.oid IN (
        SELECT objid FROM pg_catalog.pg_depend WHERE deptype = 'e'
          AND refclassid = 'pg_catalog.pg_extension'::regclass::oid
          AND classid = 'pg_catalog.pg_proc'::regclass::oid)
    FROM pg_catalog.pg_proc AS proc
    JOIN pg_catalog.pg_namespace AS schema ON schema.oid = pronamespace
    WHERE proc.oid >= 16384::oid AND prokind <> 'p' ORDER BY 1, 2, 3";

/// The operators of extensions, and their functions that share a name with a built-in one, with the
/// schemas and names of their parameters' types. One with a built-in's signature is never chosen.
pub(super) const OVERLOADS: &str = "
    WITH routines (class, id, schema_id, name, types, default_count) AS (
        SELECT tableoid, oid, pronamespace, proname, proargtypes::oid[], pronargdefaults::int
        FROM pg_catalog.pg_proc WHERE prokind <> 'p'
        UNION ALL
        SELECT tableoid, oid, oprnamespace, oprname,
               CASE oprleft WHEN 0::oid THEN ARRAY[oprright] ELSE ARRAY[oprleft, oprright] END, 0
        FROM pg_catalog.pg_operator
    ), builtins AS (SELECT name, types::text FROM routines WHERE id < 16384::oid)
    SELECT nspname, name, default_count, parameters.schemas, parameters.names
    FROM routines
    JOIN pg_catalog.pg_depend ON classid = class AND objid = id AND deptype = 'e'
    JOIN pg_catalog.pg_namespace AS schema ON schema.oid = schema_id
    CROSS JOIN LATERAL (
        SELECT pg_catalog.array_agg(type_schema.nspname ORDER BY position) AS schemas,
               pg_catalog.array_agg(typname ORDER BY position) AS names
        FROM pg_catalog.unnest(types) WITH ORDINALITY AS parameter (type_id, position)
        JOIN pg_catalog.pg_type AS type ON type.oid = type_id
        JOIN pg_catalog.pg_namespace AS type_schema ON type_schema.oid = typnamespace
    ) AS parameters
    WHERE id >= 16384::oid AND nspname <> 'pg_catalog'
      AND (class = 'pg_catalog.pg_operator'::regclass::oid OR name IN (SELECT name FROM builtins))
      AND (name, types::text) NOT IN (SELECT * FROM builtins)
    ORDER BY id";

pub(super) const DOMAINS: &str = "
    SELECT domain.typname, base.typname
    FROM pg_catalog.pg_type AS domain
    JOIN pg_catalog.pg_type AS base ON base.oid = domain.typbasetype
    WHERE domain.oid >= 16384::oid AND domain.typtype = 'd' ORDER BY domain.oid";

pub(super) const IMPLICIT_CASTS: &str = "
    SELECT source.typname, target.typname
    FROM pg_catalog.pg_cast
    JOIN pg_catalog.pg_type AS source ON source.oid = castsource
    JOIN pg_catalog.pg_type AS target ON target.oid = casttarget
    WHERE castcontext = 'i' ORDER BY castsource, casttarget";

/// Not domains over a table's row or over `regclass` and its kin: a cast would reveal hidden names.
pub(super) const CASTABLE_TYPES: &str = "
    SELECT nspname, typname, type.oid
    FROM pg_catalog.pg_type AS type
    JOIN pg_catalog.pg_namespace AS schema ON schema.oid = typnamespace
    WHERE type.oid >= 16384::oid AND typtype <> 'c' AND CASE
        WHEN typcategory = 'A' THEN typtype = 'd'
        ELSE typcategory <> 'C' AND typoutput::text NOT LIKE 'reg%' END
      AND pg_catalog.has_schema_privilege(schema.oid, 'USAGE')
    ORDER BY 1, 2";

/// An operator on a type of the user's own is left out: no built-in one could stand in for it.
pub(super) const OPERATORS: &str = "
    SELECT DISTINCT o.oprname FROM pg_catalog.pg_operator o
    WHERE o.oid >= 16384::oid
      AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend d
        WHERE d.classid = o.tableoid AND d.objid = o.oid AND d.deptype = 'e')
      AND NOT EXISTS (SELECT FROM pg_catalog.pg_type t
        WHERE t.oid = o.oprleft AND t.oid = o.oprright AND t.oid >= 16384::oid
          AND t.typtype IN ('b', 'c'))
    ORDER BY 1";
