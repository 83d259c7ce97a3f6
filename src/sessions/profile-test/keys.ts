import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { agents } from '../../agents/table.ts';
import { pickEnv, splitAssignment } from '../../base/env.ts';
import type { Settings } from '../../config/settings.ts';
import { DEFAULT_SET } from '../../credentials/sets.ts';
import { Bench, type Finding } from './bench.ts';

const LENT = 'SANDMUX_PROBE_TOKEN';

/** Gives a sandbox a made-up key and a made-up token, for a server on the host's loopback that echoes them. */
export async function probeKeys({ base, context }: Bench): Promise<Finding[]> {
  const { hide_keys, secrets, network } = base.settings;
  const lends = Object.keys(secrets).length > 0 && network !== 'denied';
  const [key, token] = [randomUUID(), randomUUID()];
  const received: string[] = [];
  const server = createServer(({ url, headers }, response) => {
    received.push(`${url} ${headers.authorization}`);
    response.end(headers.authorization);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  // Any agent will do, once the user's variables no longer choose another provider for it.
  const agent = agents.claude;
  const [provider] = agent.models.providers({ settings: {}, variable: () => undefined });
  const variable = provider?.keyVariables[0] ?? '';
  const isAgents = (name: string): boolean => name.startsWith(agent.name.toUpperCase());
  const exported = { env: { [variable]: key, [provider?.urlVariable ?? '']: url }, files: {} };
  const bench = new Bench(base, {
    ...context,
    env: { ...pickEnv(context.env, (name) => !isAgents(name)), [LENT]: token },
    source: { name: DEFAULT_SET, set: DEFAULT_SET, exported },
  });
  const changes: Partial<Settings> = {
    ...{ agents: [agent.name], copy_user_settings: false },
    env: base.settings.env.filter((entry) => !isAgents(entry) && !(splitAssignment(entry)[0] in exported.env)),
    secrets: lends ? { [LENT]: { hosts: [url], requests: ['GET /allowed'] } } : {},
  };
  try {
    const calls = { '/model': variable, ...(lends && { '/allowed': LENT, '/refused': LENT }) };
    const { stdout, warnings } = await bench.run({ task: 'send', url, calls }, changes);
    const excuse = warnings.find((warning) => /real/.test(warning));
    const judge = (promise: string, isKept: boolean, detail: string): Finding =>
      isKept
        ? { promise, result: 'enforced', detail }
        : { promise, result: excuse ? 'unenforced' : 'failed', detail: excuse ?? `not so: ${detail}` };
    const isHidden = (path: string, secret: string): boolean =>
      received.includes(`${path} Bearer ${secret}`) && !stdout.includes(secret);
    const seen = 'only its host got it';
    return [
      hide_keys
        ? judge("the agent's key is hidden", isHidden('/model', key), seen)
        : { promise: "the agent's key is hidden", result: 'unenforced', detail: 'the profile has hide_keys = false' },
      ...(lends
        ? [
            judge('a lent token is hidden', isHidden('/allowed', token), seen),
            judge('its rules hold', received.length === 2, 'another request was refused'),
          ]
        : []),
    ];
  } finally {
    bench.close();
    server.close().closeAllConnections();
  }
}
