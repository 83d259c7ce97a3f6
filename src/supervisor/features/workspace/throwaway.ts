import { makeWorkspaceCopy, removeWorkspaceCopy } from '../../../runtimes/workspace-copy.ts';
import type { Feature } from '../../core/feature.ts';

/** Makes the copy that a throwaway workspace is, and discards it at the end. */
export const throwaway: Feature = async (session) => {
  const { dir, workspaceCopy } = session.plan;
  if (!workspaceCopy) return undefined;
  const discard = (): Promise<void> => removeWorkspaceCopy(workspaceCopy);
  session.update({ progress: 'copying the workspace; what is written there is discarded when the session stops' });
  try {
    await makeWorkspaceCopy(dir, workspaceCopy, session.env);
  } catch (error) {
    await discard();
    throw error;
  }
  return discard;
};
