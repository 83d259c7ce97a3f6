export interface AgentHosts {
  model: string[];
  signIn: string[];
  /** Telemetry and update checks, which are refused at once and never asked about. */
  quiet: string[];
}
