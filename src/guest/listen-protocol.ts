/** `listen` comes once, first. The proxy's usual port is handed over whether or not it is among them. */
export type ListenerRequest = { type: 'listen'; ports: number[] } | { type: 'dial'; id: number; port: number };

/** `listening` comes with a server, and `dialled` with a socket unless the connection was refused. */
export type ListenerMessage =
  { type: 'listening'; port: number } | { type: 'ready'; pid: number } | { type: 'dialled'; id: number };
