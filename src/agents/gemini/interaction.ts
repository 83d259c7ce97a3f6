import type { Interaction } from '../interaction.ts';

export const interaction: Interaction = { firstPrompt: (text) => [`--prompt-interactive=${text}`] };
