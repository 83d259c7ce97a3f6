import type { Interaction } from '../interaction.ts';
import { status } from './status.ts';

export const interaction: Interaction = { status, firstPrompt: (text) => [`--prompt-interactive=${text}`] };
