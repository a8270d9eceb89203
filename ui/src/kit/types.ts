import type { LucideProps } from '@lucide/svelte';
import type { Component } from 'svelte';

export type Icon = Component<LucideProps>;

export type Tone = 'neutral' | 'good' | 'attention' | 'danger';

export type MenuItem = {
  label: string;
  hint?: string;
  icon?: Icon;
  /** Set on the items of a choice. */
  checked?: boolean;
  danger?: boolean;
  run: () => unknown;
};
