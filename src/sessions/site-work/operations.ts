import type { AnyOperation } from '../../sites/operation.ts';
import { readConversation } from './conversation.ts';
import { readCheck, readTurn, readWork, takeNews } from './exchange-at-site.ts';
import { offerLfs, readLfs, receiveLfs } from './lfs.ts';
import { offerExtra, offerProject, receiveExtra, receiveProject } from './receive.ts';
import { findLosses, removeAtSite } from './remove-at-site.ts';
import { siblingOperations } from './sibling.ts';
import { applyUndoAtSite, checkpointsAtSite, planUndoAtSite } from './undo.ts';

export const workOperations: AnyOperation[] = [
  ...[offerProject, offerExtra, receiveExtra, receiveProject, readConversation],
  ...[offerLfs, receiveLfs, readLfs],
  ...[readWork, readTurn, readCheck, takeNews],
  ...[planUndoAtSite, applyUndoAtSite, checkpointsAtSite, findLosses, removeAtSite],
  ...siblingOperations,
];
