import type { AnyOperation } from '../../sites/operation.ts';

export const carryOperations: AnyOperation[] = [];
