/** The part of a JSON Schema that says which arguments a tool needs. */
export interface Schema {
  type?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface OfferedTool {
  name: string;
  parameters?: Schema;
  /** The group that it is offered in, in the Responses API. */
  namespace?: string;
}

export interface ToolCall {
  name: string;
  /** Text is for a custom tool of the Responses API. */
  input: object | string;
}

/** Best first. */
const SHELL_NAMES = [/^(bash|shell|exec_command|run_shell_command)$/i, /bash|shell|terminal/i, /command|exec|run/i];
const COMMAND_ARGUMENT = /^(command|cmd|commands|command_?line|script)$/i;

/** The tool on offer that runs shell commands, known by its name and by an argument for the command. */
export function findShell(offered: OfferedTool[]): OfferedTool | undefined {
  const named = SHELL_NAMES.flatMap((names) => offered.filter(({ name }) => names.test(name)));
  // Codex's `exec` takes a script, from which its shell is called.
  return named.find(commandArgument) ?? offered.find(({ name }) => name === 'exec');
}

/** If there is no shell on offer, it calls the `usual` one all the same, as a model may. */
export function shellCall(offered: OfferedTool[], command: string, usual: string): ToolCall {
  const tool = findShell(offered);
  const argument = tool && commandArgument(tool);
  if (!argument) return { name: usual, input: { command, description: 'Run a command' } };
  const { properties = {}, required = [] } = tool.parameters ?? {};
  const others = [...required, ...('description' in properties ? ['description'] : [])];
  const list = argument === 'commands' ? [command] : ['sh', '-c', command];
  const input = {
    ...Object.fromEntries(others.map((key) => [key, sampleOf(properties[key])])),
    [argument]: typeOf(properties[argument]) === 'array' ? list : command,
  };
  return { name: tool.name, input };
}

function commandArgument({ parameters }: OfferedTool): string | undefined {
  return Object.keys(parameters?.properties ?? {}).find((key) => COMMAND_ARGUMENT.test(key));
}

/** A number is most likely a time limit, in seconds or in milliseconds. */
const SAMPLES: Record<string, unknown> = { number: 300, integer: 300, boolean: false, array: [], object: {} };

function sampleOf(schema: Schema | undefined): unknown {
  return schema?.enum?.[0] ?? SAMPLES[typeOf(schema)] ?? 'Run a command';
}

function typeOf(schema: Schema | undefined): string {
  return String([schema?.type].flat()[0]).toLowerCase();
}
