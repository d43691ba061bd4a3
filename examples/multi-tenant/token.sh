#!/bin/sh
# Prints a token that lasts an hour: token.sh TENANT USER, with JWT_SECRET set.
# For trying things out only, as the secret shows in the list of processes. A product signs tokens
# with its own JWT library.
set -eu

tenant=${1:?usage: token.sh TENANT USER}
user=${2:?usage: token.sh TENANT USER}
case $tenant$user in
    *[!A-Za-z0-9@._-]*) echo 'token.sh: use only letters, digits and @._-' >&2; exit 2 ;;
esac

encode() { openssl base64 -A | tr '+/' '-_' | tr -d '='; }

header=$(printf '{"alg":"HS256","typ":"JWT"}' | encode)
claims=$(printf '{"iss":"https://id.example.com","aud":"askql","tenant_id":"%s","sub":"%s","exp":%d}' \
    "$tenant" "$user" $(($(date +%s) + 3600)) | encode)
signature=$(printf '%s.%s' "$header" "$claims" |
    openssl dgst -sha256 -binary -hmac "${JWT_SECRET:?is not set}" | encode)
printf '%s.%s.%s\n' "$header" "$claims" "$signature"
