/** Which of the agent's conversations a session is in. The record keeps it for the next start. */
export interface ConversationPlan {
  id?: string;
}
