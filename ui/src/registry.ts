// Where features join the window. Each is loaded when it is first shown.
import Brain from '@lucide/svelte/icons/brain';
import CalendarDays from '@lucide/svelte/icons/calendar-days';
import Cpu from '@lucide/svelte/icons/cpu';
import Inbox from '@lucide/svelte/icons/inbox';
import MessagesSquare from '@lucide/svelte/icons/messages-square';
import Palette from '@lucide/svelte/icons/palette';
import Search from '@lucide/svelte/icons/search';
import Globe from '@lucide/svelte/icons/globe';
import Plug from '@lucide/svelte/icons/plug';
import ShieldCheck from '@lucide/svelte/icons/shield-check';
import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal';
import Users from '@lucide/svelte/icons/users';
import Wallet from '@lucide/svelte/icons/wallet';
import type { Component } from 'svelte';
import type { Icon } from './kit/types';
import type { Bilingual, Card } from './protocol';
import { offersSearch } from './research/offer';

export type Loader<Props extends object> = () => Promise<{ default: Component<Props> }>;
export type Place = { id: string; title: Bilingual; icon: Icon; load: Loader<Record<string, never>> };

export type CardExtra = {
  /** `report` replaces an expanded card's report. `notice` always shows. */
  place: 'report' | 'notice';
  when: (card: Card) => boolean;
  load: Loader<{ card: Card }>;
};

const place = (id: string, en: string, zh: string, icon: Icon, load: Place['load']): Place => {
  return { id, title: { en, zh }, icon, load };
};

/** The sidebar's pages. */
// prettier-ignore
export const pages: Place[] = [
  place('search', 'Search', '搜索', Search, () => import('./history/SearchPage.svelte')),
  place('inbox', 'Inbox', '收件箱', Inbox, () => import('./channels/InboxPage.svelte')),
  place('calendar', 'Calendar', '日历', CalendarDays, () => import('./calendar/CalendarPage.svelte')),
  place('memory', 'Memory', '记忆', Brain, () => import('./memory/MemoryPage.svelte')),
  place('team', 'Team', '团队', Users, () => import('./team/TeamPage.svelte')),
];

// prettier-ignore
export const settingsSections: Place[] = [
  place('general', 'General', '通用', SlidersHorizontal, () => import('./settings/General.svelte')),
  place('models', 'Models', '模型', Cpu, () => import('./models/ModelSettings.svelte')),
  place('media', 'Media and prices', '图片、语音和行情', Palette, () => import('./media/MediaSettings.svelte')),
  place('search', 'Web search', '网页搜索', Globe, () => import('./research/SearchSettings.svelte')),
  place('tools', 'Tools', '工具', Plug, () => import('./mcp/McpSettings.svelte')),
  place('channels', 'Channels', '渠道', MessagesSquare, () => import('./channels/ChannelSettings.svelte')),
  place('budget', 'Spending', '花费', Wallet, () => import('./settings/Budget.svelte')),
  place('permissions', 'Permissions', '权限', ShieldCheck, () => import('./settings/Permissions.svelte')),
];

// prettier-ignore
export const cardExtras: CardExtra[] = [
  { place: 'notice', when: ({ job }) => job === 'batch', load: () => import('./cards/BatchProgress.svelte') },
  { place: 'notice', when: offersSearch, load: () => import('./research/SearchOffer.svelte') },
  { place: 'report', when: ({ role }) => role === 'researcher' || role === 'reviewer', load: () => import('./research/CitedReport.svelte') },
];
