import { toJSONSchema } from 'zod/mini';
import { AGENT_NAME, agentName } from './agent-keys.ts';
import { BOUNDS } from './bounds.ts';
import { MCP_KEYS } from './mcp.ts';
import { AGENT_KEYS, type Key, type KeyTable, PROFILE_KEYS, SANDBOX_KEYS, SECRET_KEYS, TOP_KEYS } from './schema.ts';
import { VARIABLE_NAME } from './secrets.ts';
import { SITE_KEYS } from './sites.ts';

type Schema = Record<string, unknown>;

/** The JSON Schema of a settings file, for editors and linters. */
export function jsonSchema(): Schema {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'sandmux settings (sandbox.toml)',
    ...tableSchema(TOP_KEYS, {
      sandbox: { description: 'For every sandboxed session.', ...tableSchema(SANDBOX_KEYS) },
      profiles: { type: 'object', maxProperties: BOUNDS.profiles, additionalProperties: tableSchema(PROFILE_KEYS) },
      mcp: { type: 'object', additionalProperties: tableSchema(MCP_KEYS) },
      sites: { type: 'object', additionalProperties: tableSchema(SITE_KEYS) },
      agents: {
        type: 'object',
        maxProperties: BOUNDS.agents,
        propertyNames: { pattern: AGENT_NAME.source },
        additionalProperties: tableSchema(AGENT_KEYS),
      },
    }),
  };
}

/** The other spellings are patterns, so that an editor accepts them and offers only snake_case. */
function tableSchema(keys: KeyTable, tables: Schema = {}): Schema {
  const entries = Object.entries(keys).map(([name, key]) => [name, keySchema(key)] as const);
  const respelled = entries
    .filter(([name]) => name.includes('_'))
    .map(([name, schema]) => {
      const camelCase = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
      return [`^(${camelCase}|${name.replaceAll('_', '-')})$`, schema];
    });
  return {
    type: 'object',
    properties: { ...Object.fromEntries(entries), ...tables },
    patternProperties: Object.fromEntries(respelled),
    additionalProperties: false,
  };
}

function secretsSchema(): Schema {
  const secret = { anyOf: [{ const: false }, { ...tableSchema(SECRET_KEYS), required: ['hosts'] }] };
  return { type: 'object', patternProperties: { [VARIABLE_NAME.source]: secret }, additionalProperties: false };
}

function keySchema({ type, help, default: value }: Key): Schema {
  const { $schema, ...shape } =
    type.form === 'secrets' ? secretsSchema() : toJSONSchema(type.schema, { io: 'input', target: 'draft-7' });
  return {
    description: `${help} It takes ${type.takes}.`,
    ...shape,
    ...(type === agentName && { examples: type.choices }),
    ...(value !== undefined && { default: value }),
  };
}
