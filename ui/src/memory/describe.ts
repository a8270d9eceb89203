import { nameOf } from '../cards/describe';
import { format } from '../kit';
import type { ProposalKind } from '../protocol';
import { kinds } from './strings';

export const proposalTitle = (kind: ProposalKind, name: string) =>
  `${kinds[kind]} · ${kind === 'persona' ? nameOf(name) : format.visible(name)}`;
