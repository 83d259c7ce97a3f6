export interface DialRequest {
  id: number;
  port: number;
}

/** `listening` comes with a server, and `dialled` with a socket unless the connection was refused. */
export type ListenerMessage =
  { type: 'listening'; port: number } | { type: 'ready'; pid: number } | { type: 'dialled'; id: number };
