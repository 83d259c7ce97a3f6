import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import type { TranscriptFormat } from './format.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';
import { qwen } from './qwen.ts';
import { vibe } from './vibe.ts';

/** By the name that an agent's entry gives. */
export const TRANSCRIPT_FORMATS = new Map<string, TranscriptFormat>(
  Object.entries({ claude, codex, gemini, opencode, vibe, copilot, qwen, pi }),
);
