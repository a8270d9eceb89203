<script lang="ts">
  import { now } from '../kit';
  import { t } from './strings';

  let { from, to }: { from: number; to: number } = $props();
  const left = $derived(Math.max(0, to - now()));
  const seconds = $derived(Math.ceil(left / 1000));
</script>

<span class="row small numeric" role="timer" title={t.timeLeft}>
  <svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke-width="2.5" aria-hidden="true">
    <circle cx="8" cy="8" r="6.5" stroke="var(--line)" />
    <circle cx="8" cy="8" r="6.5" stroke="currentColor" pathLength={to - from} stroke-dasharray="{left} {to - from}" />
  </svg>
  {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, '0')}
</span>

<style>
  span {
    flex: none;
    gap: 6px;
    color: var(--brass);
    font-weight: 550;
  }
  svg {
    rotate: -90deg;
  }
</style>
