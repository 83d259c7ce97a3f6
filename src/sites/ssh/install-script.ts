export const NO_NODE = 88;
export const KILLED_AT_LOGOUT = 'sandmux-killed-at-logout';

/**
 * Runs at the site, in the folder of the version that has just been unpacked. `$1` is the laptop's folder. ssh runs a
 * command without the user's login files, which are what puts Node and the agents on PATH, so this asks the login shell
 * once, and keeps its answer for the `start` script that it writes.
 */
export const INSTALL_SCRIPT = String.raw`set -eu
version=$(cd "$(dirname "$0")" && pwd)
own=$(dirname "$(dirname "$version")")/$1
mkdir -p "$own"
ask() {
  limit=$(command -v timeout >/dev/null && echo timeout -s KILL 15 || true)
  $limit "${'$'}{SHELL:-sh}" "$@" 'echo; env' </dev/null 2>/dev/null | sed -n 's/^PATH=//p' | tail -n 1
}
path=$(ask -l -i -c)
[ -n "$path" ] || path=$(ask -c)
PATH=${'$'}{path:+$path:}$PATH:$HOME/.local/bin
node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 20 || (a === 20 && b >= 19) ? 0 : 1)' 2>/dev/null || exit ${NO_NODE}
quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
# Where logind ends a login's processes with it, only those under the user's own lingering systemd stay.
scope=
if [ "$(busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager KillUserProcesses 2>/dev/null)" = 'b true' ]; then
  if [ "$(loginctl show-user "$(id -u)" -p Linger 2>/dev/null)" = Linger=yes ]; then scope='systemd-run --user --scope --quiet'
  else echo ${KILLED_AT_LOGOUT}; fi
fi
cat >"$own/start.new" <<END
export PATH=$(quote "$PATH") SANDMUX_SITE_DIR=$(quote "$own")
exec $scope $(quote "$(node -p process.execPath)") $(quote "$version/dist/sandmux.js") site serve
END
mv "$own/start.new" "$own/start"
`;
