#!/bin/sh
# Loads the help desk into an empty PostgreSQL database, serves it, and asks as two tenants.
# usage: run.sh URL_OF_AN_EMPTY_DATABASE. It needs askql, psql, openssl and curl on PATH.
set -eu

HELPDESK_URL=${1:?usage: run.sh URL_OF_AN_EMPTY_DATABASE}
JWT_SECRET=$(openssl rand -hex 32)
ASKQL_HOME=$(mktemp -d)
export HELPDESK_URL JWT_SECRET ASKQL_HOME
server=''
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; }; rm -rf "$ASKQL_HOME"' EXIT
cd "$(dirname "$0")"

psql --quiet --no-psqlrc --single-transaction -v ON_ERROR_STOP=1 -f schema.sql "$HELPDESK_URL"

# Port 0 asks for a free one, which the server then names.
askql serve --config askql.toml --http 127.0.0.1:0 2>"$ASKQL_HOME/said" &
server=$!
until url=$(grep -so 'http://127.0.0.1:[0-9]*' "$ASKQL_HOME/said"); do
    kill -0 "$server" 2>/dev/null || { server=''; cat "$ASKQL_HOME/said" >&2; exit 1; }
    sleep 0.1
done

post() {
    printf '\n%s sends %s\n' "$1" "$3"
    curl --silent --show-error "$url$2" --data "$3" \
        --header "Authorization: Bearer $(./token.sh "$1" user-1)"
    echo
}

post acme /v1/ask '{"question": "How many tickets are open?"}'
post globex /v1/ask '{"question": "How many tickets are open?"}'
post globex /v1/query '{"sql": "SELECT sum(minutes_spent) FROM replies", "tenant": "acme"}'
post acme /v1/query '{"sql": "SELECT api_token FROM mailboxes"}'
