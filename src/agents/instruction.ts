/** How an instruction reaches an agent. */
export interface InstructionRoute {
  args(text: string): string[];
  /** For text too long for one argument. The file's path is relative to the sandbox's home. */
  viaFile(text: string, place: { home: string; id: string }): { path: string; content: string; args: string[] };
  /** The options that the file route uses, and that can be given only once. */
  fileOptions: string[];
  /** Takes the user's own instruction flag out of their arguments, since the agent would heed only one of the two. */
  takeOwn(args: string[]): { text?: string; rest: string[] };
}

export function instructionRefusal(tool: string): string {
  return `${tool} cannot take a custom instruction, so it starts without yours`;
}
