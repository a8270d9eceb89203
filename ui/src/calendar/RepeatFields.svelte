<script lang="ts">
  import { untrack } from 'svelte';
  import { Field, Select } from '../kit';
  import type { Timing } from '../protocol';
  import { lastDay, ruleWords, USUAL_RULES, withoutEnd } from './repeat';
  import { t } from './strings';
  import { addDays } from './time';

  let { timing, onchange }: { timing: Timing; onchange: (repeat: string | null) => void } = $props();

  /** A rule from a file or from the assistant stays on offer. */
  const rules = [...new Set([...USUAL_RULES, untrack(() => withoutEnd(timing.repeat))])].filter(Boolean);
  const rule = $derived(withoutEnd(timing.repeat));
  const last = $derived(lastDay(timing));
  const canEnd = (rule: string) => rule !== '' && !rule.includes('COUNT=');

  function set(rule: string, last: string | null) {
    onchange(last && canEnd(rule) ? `${rule};UNTIL=${last.replaceAll('-', '')}` : rule || null);
  }
</script>

<Field label={t.repeat}>
  <Select
    value={rule}
    options={[['', t.never], ...rules.map((rule) => [rule, ruleWords(rule)] as const)]}
    onchange={(rule) => set(rule, last)}
  />
</Field>
{#if canEnd(rule)}
  <Field label={t.repeatEnds}>
    <Select
      value={last ? 'date' : 'never'}
      options={[
        ['never', t.noEnd],
        ['date', t.onADate],
      ]}
      onchange={(ends) => set(rule, ends === 'date' ? addDays(timing.start.slice(0, 10), 30) : null)}
    />
  </Field>
  {#if last}
    <Field label={t.lastDate}>
      <input
        class="input"
        type="date"
        value={last}
        onchange={({ currentTarget: { value } }) => value && set(rule, value)}
      />
    </Field>
  {/if}
{/if}
