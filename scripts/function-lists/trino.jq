# From the result pages of SHOW FUNCTIONS, whose rows begin: name, result type, argument types, kind.
def family:
  if test("^(big|small|tiny)int$|^integer$") then "integer"
  elif test("^(double|real)$") then "float"
  elif test("^(var)?char") then "text"
  elif test("^timestamp.* with time zone$") then "timestamptz"
  elif test("^(timestamp|time|date|decimal|boolean|interval|uuid|json|array)") then match("^[a-z]+").string
  elif . == "varbinary" then "binary"
  elif length == 1 then "-"
  else "other"
  end;

# SHOW FUNCTIONS leaves out what the grammar or the planner implements, and hidden aliases.
def unlisted: [
  ["coalesce", "scalar", "-"], ["nullif", "scalar", "-"], ["if", "scalar", "-"], ["try", "scalar", "-"],
  ["row", "scalar", "other"], ["format", "scalar", "text"], ["grouping", "scalar", "integer"],
  ["position", "scalar", "integer"], ["extract", "scalar", "integer"], ["unnest", "table", "-"],
  ["current_time", "scalar", "time"], ["localtime", "scalar", "time"],
  ["current_timestamp", "scalar", "timestamptz"], ["localtimestamp", "scalar", "timestamp"],
  ["json_array", "scalar", "-"], ["json_object", "scalar", "-"], ["json_exists", "scalar", "boolean"],
  ["json_query", "scalar", "-"], ["json_value", "scalar", "-"]
];

[.[].data[]? | select(.[0] != "current_groups")]
| group_by(.[0])
| map([.[0][0], .[0][3], (map(.[1] | family) | unique | if length == 1 then .[0] else "-" end)])
| (. + unlisted)[]
| @tsv
