# The first process in an ordinary user's test namespaces. It keeps their capabilities for `administer` of the harness,
# and runs the test without any, as that user's own programs would be.
set -eu
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
mkfifo "$SCRATCH/administer" "$SCRATCH/administered"
while read -r command <"$SCRATCH/administer"; do
  { eval "$command" 2>&1 && echo done || true; } >"$SCRATCH/administered"
done >/dev/null 2>&1 &
exec setpriv --inh-caps=-all --ambient-caps=-all "$@"
