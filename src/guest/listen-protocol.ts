/** It comes once. The proxy's usual port is handed over whether or not it is among them. */
export type ListenerRequest = { type: 'listen'; ports: number[] };

/** `listening` comes with a server. */
export type ListenerMessage = { type: 'listening'; port: number } | { type: 'ready'; pid: number };

/** The dialler sends each back, with a socket unless the connection was refused. */
export interface Dial {
  id: number;
  port: number;
}
