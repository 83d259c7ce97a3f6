import { basename } from 'node:path';
import { instructionRefusal, type InstructionRoute } from '../../agents/agent.ts';
import { hasOption } from '../../agents/options.ts';
import { agentOf } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { withHomeFile } from '../home-files.ts';
import { ownArgs, type Plan, type Stage, withArgs, withWarnings } from '../plan.ts';

/** Linux refuses an argument of 128 KiB. */
const MAX_ARGUMENT_BYTES = 127 * 1024;

/** Hands the user's instruction to agents that have a flag for it, and warns for the rest. */
export const injectInstruction: Stage = (plan, { request }) => {
  const text = plan.settings.custom_instruction;
  if (!isSandboxed(plan) || text === undefined || request.shell) return plan;
  if (text.includes('\0')) {
    throw new UsageError('the custom instruction holds a NUL character, which no program can be given', 'Remove it.');
  }
  const route = agentOf(plan)?.instruction;
  return route ? { ...deliver(plan, route, text), instruction: text } : refuse(plan);
};

function deliver(plan: Plan, route: InstructionRoute, configured: string): Plan {
  const own = route.takeOwn(ownArgs(plan));
  const text = own.text ? `${configured}\n\n${own.text}` : configured;
  const rest = { ...plan, argv: [...plan.argv.slice(0, plan.ownArgsAt), ...own.rest] };
  const args = route.args(text);
  if (args.length > 0 && args.every((arg) => Buffer.byteLength(arg) <= MAX_ARGUMENT_BYTES)) return withArgs(rest, args);
  if (!route.viaFile) {
    const cure = `Shorten it to under 127 KB, or set agents.${plan.agent}.instruction_file_args.`;
    throw new UsageError(`the instruction is too long for an argument of ${plan.agent}`, cure);
  }
  if (hasOption(own.rest, route.fileOptions)) {
    const cause = `${args.length > 0 ? 'an instruction this long' : 'the instruction'} reaches ${plan.agent} by ${route.fileOptions[0]}, which your arguments use too`;
    throw new UsageError(cause, 'Shorten the instruction to under 127 KB, or leave that argument out.');
  }
  const file = route.viaFile(text, plan);
  return withArgs(withHomeFile(rest, file.path, file.content), file.args);
}

function refuse(plan: Plan): Plan {
  const refusal = instructionRefusal(plan.agent ?? basename(plan.argv[0] ?? ''));
  return withWarnings({ ...plan, instructionRefusal: refusal }, refusal);
}
