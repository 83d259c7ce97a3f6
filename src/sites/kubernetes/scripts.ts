// What runs in the supervisor's container. sandmux is not in the image: the laptop puts its own version on the volume.
import { nameOf } from './objects.ts';
import { PROGRAM_DIR, TOKEN_DIR } from './pod.ts';

/** Exit codes of the server's command. */
export const NO_PROGRAM = 87;
export const POD_IS_LEAVING = 86;
/** What `installCommand` prints before it reads the archive. */
export const WANTED = 'sandmux-wanted';

const SANDMUX = `${PROGRAM_DIR}/current/dist/sandmux.js`;

const SUSPEND = `host=$KUBERNETES_SERVICE_HOST; case $host in *:*) host=[$host]; esac
echo "authorization: Bearer $(cat ${TOKEN_DIR}/token)" | curl -sSg -m 10 -o /dev/null --cacert ${TOKEN_DIR}/ca.crt -H @- \\
  -X PATCH -H 'content-type: application/merge-patch+json' -d '{"spec":{"suspend":true}}' \\
  "https://$host:$KUBERNETES_SERVICE_PORT/apis/batch/v1/namespaces/$(cat ${TOKEN_DIR}/namespace)/jobs/$1"`;

/** The container's hook makes the folders in RAM, and may still be at it. */
const CAN_START = `[ -e ${SANDMUX} ] && [ -d "$XDG_RUNTIME_DIR" ]`;

/** Where no program comes in ten minutes, its start was cut short or the laptop sleeps, and the pod makes room. */
const KEEPER = `looks=0
until ${CAN_START}; do
  if [ $((looks += 1)) -lt 400 ]; then sleep 0.02; else sleep 1; fi
  if [ $((looks % 1000)) = 0 ]; then ${SUSPEND}; fi
done
exec node --max-semi-space-size=1 --v8-pool-size=1 ${SANDMUX} site keep "$0"`;

/**
 * A running supervisor keeps the folder that it started from. A read-only `dist` gets no code cache, which would cost
 * the first start more than it saves a later one.
 */
const INSTALL = `set -e; umask 077
until cd ${PROGRAM_DIR} 2>/dev/null; do sleep 0.02; done
if [ ! -d "$0" ]; then
  echo ${WANTED}; mkdir "$0.$$"; tar -xzf - -C "$0.$$"; chmod a-w "$0.$$/dist"; mv -T "$0.$$" "$0" || [ -d "$0" ]
fi
ln -sfn "$0" "current.$$"; mv -T "current.$$" current`;

/** The program may be on its way. Ten seconds are well within the time that a server has to answer. */
const SERVER = `looks=0
until ${CAN_START}; do [ $((looks += 1)) -lt 500 ] || exit ${NO_PROGRAM}; sleep 0.02; done
exec node ${SANDMUX} site serve`;

export const SERVER_COMMAND = ['sh', '-c', SERVER];

export function keeperCommand(id: string): string[] {
  return ['sh', '-c', KEEPER, id, nameOf(id)];
}

export function installCommand(digest: string): string[] {
  return ['sh', '-c', INSTALL, digest];
}
