import { existsSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { userWith } from '../../../fixtures/own-agent.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { hideInArguments, hideInValue } from '../../home/mcp/hide.ts';

const test = tests('mcp import and list');

const saved = (text: string): string => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

function livedIn(): World {
  const world = userWith({
    '.codex/config.toml': saved(`[mcp_servers.github]
command = "other"
[mcp_servers.figma]
url = "https://figma.example.test/mcp"
bearer_token_env_var = "FIGMA_TOKEN"
http_headers = { "X-Region" = "eu" }
[mcp_servers.shell]
command = "shell-server"
disabled_tools = ["run"]
`),
    '.gemini/settings.json': saved(`{
  // Mine.
  "mcp": { "allowed": ["db"] },
  "mcpServers": {
    "db": { "command": "db-server", "args": ["postgres://me:hunter2-1@db/shop"], "env": { "API_KEY": "hunter2-2", "A": "$B" }, },
  },
}`),
    '.config/opencode/opencode.jsonc': {
      mcp: {
        'my notes': { type: 'local', command: ['notes', '--token', 'hunter2-3'], enabled: false },
        search: {
          type: 'remote',
          url: 'https://search.example.test/?apiKey=hunter2-4',
          headers: { 'X-Id': '{env:ID}' },
        },
      },
    },
  });
  const github = { command: 'npx', args: ['-y', 'github'], env: { GITHUB_TOKEN: 'hunter2-5', LOG_LEVEL: 'info' } };
  const docs = { type: 'http', url: 'https://docs.example.test/mcp', headers: { Authorization: 'Bearer hunter2-6' } };
  const projects = { [world.project]: { mcpServers: { local: { command: 'a' } } } };
  world.write('../.claude.json', JSON.stringify({ mcpServers: { github, docs }, projects }));
  return world;
}

test('it shows the servers of all the agents, and with --save writes them, with variables for their secrets', async () => {
  const world = livedIn();
  const shown = await world.sandmux(['mcp', 'import']);
  assert.match(shown.stdout, '[mcp.docs]  # from ~/.claude.json');
  assert.match(shown.stderr, 'nothing was saved; --save does that');
  assert.not.ok(existsSync(world.settingsFile));

  world.write(world.settingsFile, '# Mine.\n[sandbox]\nyolo = false\n');
  const { stdout, stderr } = await world.sandmux(['mcp', 'import', '--save', '--json']);
  const file = world.read(world.settingsFile);
  assert.not.match([shown.stdout, shown.stderr, stdout, stderr, file].join(), 'hunter2');
  assert.match(file, /^# Mine.\n\[sandbox\]\nyolo = false\n/);
  assert.match(stderr, 'db needs DB_PASSWORD, DB_API_KEY in your shell or in ~/.config/sandmux/.env');
  assert.match(stderr, 'github of ~/.codex/config.toml is passed over for the one in ~/.claude.json');
  assert.match(stderr, 'shell is added to no mcp list, because sandmux has no setting for its disabled_tools');
  const config = loadConfig(world.env);
  assert.equal(Object.fromEntries(config.mcp), {
    local: { command: 'a' },
    github: { command: 'npx', args: ['-y', 'github'], env: ['GITHUB_TOKEN', 'LOG_LEVEL=info'] },
    docs: { url: 'https://docs.example.test/mcp', headers: ['Authorization: Bearer ${DOCS_TOKEN}'] },
    figma: { url: 'https://figma.example.test/mcp', headers: ['X-Region: eu', 'Authorization: Bearer ${FIGMA_TOKEN}'] },
    shell: { command: 'shell-server' },
    db: {
      command: 'db-server',
      args: ['postgres://me:${DB_PASSWORD}@db/shop'],
      env: ['API_KEY=${DB_API_KEY}', 'A=${B}'],
    },
    'my-notes': { command: 'notes', args: ['--token', '${MY_NOTES_TOKEN}'] },
    search: { url: 'https://search.example.test/?apiKey=${SEARCH_APIKEY}', headers: ['X-Id: ${ID}'] },
  });
  assert.equal(resolveProfile(config, 'coding').settings.mcp, ['github', 'docs', 'figma', 'db', 'search']);

  assert.match((await world.sandmux(['mcp', 'import', '--save'])).stderr, 'no further MCP server');
  assert.is(world.read(world.settingsFile), file);
});

test('on a terminal it asks, and it can give one server to one profile', async () => {
  const world = livedIn();
  const terminal = await world.terminal(['sh', '-c', 'sandmux mcp import -p coding Docs; read _']);
  await terminal.sees('Write this to ~/.config/sandmux/sandbox.toml?');
  await terminal.type('y\r');
  await terminal.sees('saved docs');
  assert.match(await world.ok(['mcp', 'list']), /^docs +url +coding +https:\/\/docs.example.test\/mcp$/m);
  const { code, stderr } = await world.sandmux(['mcp', 'import', 'dcos']);
  assert.equal([code, /Did you mean "docs"/.test(stderr)], [2, true]);
});

test('a damaged file is named without its content', async () => {
  const world = userWith({ '.claude.json': '{ "mcpServers": hunter2' });
  const { code, stderr } = await world.sandmux(['mcp', 'import']);
  assert.match(stderr, '~/.claude.json was not read: it is not valid');
  assert.not.match(stderr, 'hunter2');
  assert.is(code, 1);
});

test('list shows no secret that was written into the settings', async () => {
  const server = 'command = "db"\nargs = ["--password=hunter2"]\nenv = { PW = "hunter2" }\non_host = true';
  const world = new World({ git: false, settings: `[mcp.db]\n${server}` });
  assert.equal(await world.json(['mcp', 'list', '--json']), [
    {
      ...{ name: 'db', place: 'host', command: ['db', '--password=********'], url: null, env: ['PW'], headers: [] },
      ...{ profiles: [], file: world.settingsFile },
    },
  ]);
});

test('a secret is found wherever servers take one, and ordinary words stay', () => {
  const random = 'a8Kq2LmZ93xYpR4tVb71';
  const hide = (line: string[]) => hideInArguments(line, () => '*').join(' ');
  const hidden = [
    [['--api-key', 'hunter2'], '--api-key *'],
    [['-e', 'DB_PW=hunter2'], '-e DB_PW=*'],
    [['--header', 'Authorization: Bearer hunter2'], '--header Authorization: Bearer *'],
    [['--header', 'Authorization:${AUTH:-hunter2}'], '--header Authorization:${AUTH}'],
    [[`https://example.test/s/${random}/mcp`], 'https://example.test/s/*/mcp'],
    [['https://hunter2@example.test/?a=hunter2&debug=1'], 'https://*@example.test/?a=*&debug=1'],
    [['--url=redis://:hunter2@db'], '--url=redis://:*@db'],
    [['sqlserver://db;password=hunter2'], 'sqlserver://db;password=*'],
    [['Server=db;Password=hunter2'], '*'],
    [['--config', '{"apiKey": "hunter2"}'], '--config *'],
    [['-c', 'docs --token hunter2'], '-c *'],
    [['-c', 'LEVEL=1 TOKEN=hunter2 docs'], '-c *'],
    [[random, 'ghp_abcdefghijkl', '123e4567-e89b-12d3-a456-426614174000'], '* * *'],
  ] as const;
  for (const [line, expected] of hidden) assert.is(hide([...line]), expected);
  const plain = [
    ...['npx', '-y', '@modelcontextprotocol/server-filesystem@2025.8.21', '/home/me/notes', '--no-auth', '--port=3000'],
    ...['-e', 'GITHUB_PERSONAL_ACCESS_TOKEN', 'ghcr.io/github/github-mcp-server', 'mcp/context7:latest'],
    ...['awslabs.aws-documentation-mcp-server@latest', '--key', '${KEY}', 'http://localhost:8080/sse'],
  ];
  assert.is(hide(plain), plain.join(' '));
  const values = { UNHEARD_OF: 'hunter2', DB_URL: 'pg://me:hunter2@db', AWS_REGION: 'eu-west-1', QUIET: 'true' };
  assert.equal(
    Object.entries(values).map(([name, value]) => hideInValue(name, value, () => '*')),
    ['*', '*', 'eu-west-1', 'true'],
  );
});

test('config check names a server that is not declared, and trust says where a key would go', async () => {
  const world = new World({ settings: '[sandbox]\nmcp = ["docs"]' });
  assert.match(await world.ok(['config', 'check']), 'have no [mcp.docs], which stops a launch');
  world.write('sandbox.toml', '[mcp.docs]\nurl = "https://docs.test/mcp"\nheaders = ["X-Key: ${ANTHROPIC_API_KEY}"]');
  assert.match(await world.ok(['trust']), 'mcp.docs sends your ANTHROPIC_API_KEY to "https://docs.test/mcp"');
  assert.not.match(await world.ok(['config', 'check']), 'stops a launch');
});

test.run();
