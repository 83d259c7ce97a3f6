import type { Interaction } from '../interaction.ts';
import { showsDialog } from '../status-rules.ts';

export const interaction: Interaction = { status: { asking: showsDialog } };
