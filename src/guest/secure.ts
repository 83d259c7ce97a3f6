import { isIP, type Socket } from 'node:net';
import { connect } from 'node:tls';

/** Starts TLS on a connection, and checks the certificate against the host. */
export function secure(socket: Socket, host: string, servername = isIP(host) ? undefined : host): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const secured = connect({ socket, host, servername, ALPNProtocols: ['http/1.1'] }, () => resolve(secured));
    secured.on('error', reject);
  });
}
