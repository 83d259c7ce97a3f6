/** How a launch asks the user something. The CLI and the dashboard each have one; without a terminal there is none. */
export interface Prompter {
  confirm(question: string, details: string[]): Promise<boolean>;
  /** Gives the terminal to another program, such as a picker or an editor, for the time of the work. */
  lendTerminal<T>(work: () => Promise<T>): Promise<T>;
}
