/** What the supervisor's proxy allows. */
export interface NetworkPlan {
  allowedDomains: string[];
  allowedPorts: number[];
}
