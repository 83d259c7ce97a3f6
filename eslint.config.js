import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** The folders of `src`, top to bottom. A folder imports only from those after it. */
const layers = [
  ...['cli', 'dashboard', 'sessions', 'sites', 'mock-model', 'supervisor', 'records', 'pipeline'],
  ...['runtimes', 'network', 'home', 'credentials', 'limits', 'image'],
  ...['config', 'tools', 'git', 'tmux', 'agents', 'usage', 'guest', 'base', 'boot'],
];

const importsPointDown = layers.slice(1).map((folder, index) => ({
  files: [`src/${folder}/**/*.ts`],
  ignores: ['**/*.test.ts'],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${layers.slice(0, index + 1).join('|')})/`,
            message: 'Imports point down the list of layers in eslint.config.js.',
          },
        ],
      },
    ],
  },
}));

export default defineConfig(
  globalIgnores(['dist', '.cache']),
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      // Terminal sequences are this program's daily input.
      'no-control-regex': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  // The type checker does not read the tests, so nothing else would find a missing import there.
  { files: ['**/*.test.ts'], rules: { 'no-undef': 'error' } },
  importsPointDown,
  {
    files: ['src/**/*.ts'],
    ignores: ['**/*.test.ts', 'src/base/{run,spawn}.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        ...['execa', 'node:child_process'].map((name) => ({
          name,
          allowTypeImports: true,
          message: 'Use src/base/run.ts.',
        })),
      ],
    },
  },
);
