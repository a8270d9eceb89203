// Where features join the window. Each is loaded when it is first shown.
import Cpu from '@lucide/svelte/icons/cpu';
import ShieldCheck from '@lucide/svelte/icons/shield-check';
import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal';
import Users from '@lucide/svelte/icons/users';
import Wallet from '@lucide/svelte/icons/wallet';
import type { Component } from 'svelte';
import type { Icon } from './kit/types';
import type { Bilingual, Card } from './protocol';

export type Loader<Props extends object> = () => Promise<{ default: Component<Props> }>;
export type Place = { id: string; title: Bilingual; icon: Icon; load: Loader<Record<string, never>> };

export type CardExtra = {
  /** `body` adds to an expanded card, above its report. `report` is shown instead of the plain report. */
  place: 'body' | 'report';
  when: (card: Card) => boolean;
  load: Loader<{ card: Card }>;
};

const place = (id: string, en: string, zh: string, icon: Icon, load: Place['load']): Place => {
  return { id, title: { en, zh }, icon, load };
};

/** The sidebar's pages. */
// prettier-ignore
export const pages: Place[] = [
  place('team', 'Team', '团队', Users, () => import('./team/TeamPage.svelte')),
];

// prettier-ignore
export const settingsSections: Place[] = [
  place('general', 'General', '通用', SlidersHorizontal, () => import('./settings/General.svelte')),
  place('models', 'Models', '模型', Cpu, () => import('./models/ModelSettings.svelte')),
  place('budget', 'Spending', '花费', Wallet, () => import('./settings/Budget.svelte')),
  place('permissions', 'Permissions', '权限', ShieldCheck, () => import('./settings/Permissions.svelte')),
];

// prettier-ignore
export const cardExtras: CardExtra[] = [
];
