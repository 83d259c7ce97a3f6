import type { Interaction } from '../interaction.ts';
import { conversations } from './conversations.ts';
import { status } from './status.ts';

export const interaction: Interaction = { status, conversations, firstPrompt: (text) => [`--prompt=${text}`] };
