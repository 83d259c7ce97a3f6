import { describeTarget, type Target } from './host.ts';
import type { Objection } from './policy.ts';

/** Why the proxy does not make a connection. Its message is one line of ASCII, for the program inside. */
export class Refusal extends Error {
  constructor(
    /** The HTTP status that says it. */
    readonly status: 400 | 403 | 407 | 421 | 426 | 502,
    message: string,
  ) {
    super(message);
  }
}

/** `offline` stands for any objection under `network = "denied"`, where the user cannot allow a host. */
export function blocked(
  target: Target,
  because: Objection | 'offline',
  session: string | undefined,
  remark = '',
): Refusal {
  const where = describeTarget(target);
  const command = session && /^[ -~]+$/.test(session) ? session : 'SESSION';
  const cure = session ? `with: sandmux allow ${command} ${where}` : 'in allowed_domains and allowed_ports';
  const reasons = {
    unlisted: `it is not on this sandbox's allow list. The user can allow it ${cure}`,
    quiet: `it serves telemetry or updates. The user can allow it ${cure}`,
    denied: 'the user has denied it',
    local: 'it leads to a loopback or link-local address. The user can open a port of the host with host_ports',
    private: `a wildcard may not lead to a private address. The user can allow it ${cure}`,
    nearby: `it is a private address, or on the user's machine or local network. The user can allow it ${cure}`,
    unresolved: `only the user's own proxy can resolve it, so it may not be public. The user can allow it ${cure}`,
    offline: 'this sandbox has network = "denied". The user can allow it only by starting with another profile',
  };
  return new Refusal(403, `sandmux blocked ${where}: ${reasons[because]}${remark}`);
}

/** The message is the reason phrase too, since that is all that most clients show of a failed CONNECT. */
export function formatRefusal({ status, message }: Refusal): string {
  const headers = `Content-Type: text/plain\r\nContent-Length: ${message.length + 1}\r\nConnection: close`;
  const challenge = status === 407 ? 'Proxy-Authenticate: Basic realm="sandmux"\r\n' : '';
  return `HTTP/1.1 ${status} ${message}\r\n${challenge}${headers}\r\n\r\n${message}\n`;
}
