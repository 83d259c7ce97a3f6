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

/**
 * A call of whichever tool on offer runs shell commands, known by its name and by an argument for the command. If there
 * is none, it calls the `usual` one all the same, as a model may.
 */
export function shellCall(offered: OfferedTool[], command: string, usual: string): ToolCall {
  for (const { name, parameters } of SHELL_NAMES.flatMap((names) => offered.filter(({ name }) => names.test(name)))) {
    const { properties = {}, required = [] } = parameters ?? {};
    const argument = Object.keys(properties).find((key) => COMMAND_ARGUMENT.test(key));
    if (argument === undefined) continue;
    const others = [...required, ...('description' in properties ? ['description'] : [])];
    const list = argument === 'commands' ? [command] : ['sh', '-c', command];
    return {
      name,
      input: {
        ...Object.fromEntries(others.map((key) => [key, sampleOf(properties[key])])),
        [argument]: typeOf(properties[argument]) === 'array' ? list : command,
      },
    };
  }
  return { name: usual, input: { command, description: 'Run a command' } };
}

/** A number is most likely a time limit, in seconds or in milliseconds. */
const SAMPLES: Record<string, unknown> = { number: 300, integer: 300, boolean: false, array: [], object: {} };

function sampleOf(schema: Schema | undefined): unknown {
  return schema?.enum?.[0] ?? SAMPLES[typeOf(schema)] ?? 'Run a command';
}

function typeOf(schema: Schema | undefined): string {
  return String([schema?.type].flat()[0]).toLowerCase();
}
