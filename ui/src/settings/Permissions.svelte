<script lang="ts">
  import ShieldCheck from '@lucide/svelte/icons/shield-check';
  import { call } from '../bridge';
  import { modeHints, modeNames, MODES } from '../chat/strings';
  import { attempt, Button, Empty, FailureNotice, format, Query, Row, Section, Select } from '../kit';
  import { app } from '../state/app.svelte';
  import NumberSetting from './NumberSetting.svelte';
  import { allowanceKinds, t } from './strings';

  const allowances = new Query(() => call('allowances'), 'allowances');
  const { mode } = $derived(app.settings.permissions);
  const revoke = (allowance: number) => attempt(call('revoke_allowance', { allowance }).then(allowances.reload));
</script>

<Section title={t.asking}>
  <Row label={t.defaultMode} hint={modeHints[mode]}>
    <Select
      label={t.defaultMode}
      value={mode}
      options={MODES.map((mode) => [mode, modeNames[mode]])}
      onchange={(mode) => attempt(app.set(['permissions', 'mode'], mode))}
    />
  </Row>
  <NumberSetting
    path={['permissions', 'timeout_seconds']}
    label={t.timeout}
    hint={t.timeoutHint}
    unit={t.seconds}
    min={1}
  />
</Section>

<FailureNotice failure={allowances.failure} onretry={allowances.reload} />
{#if allowances.value}
  <Section title={t.allowances}>
    {#each allowances.value as { id, kind, subject, folder, ticket, at } (id)}
      <Row
        label="{allowanceKinds[kind] ?? kind} {format.visible(subject)}"
        hint={[folder, ticket && t.forOneTask, format.dateTime(at)].filter(Boolean).join(' · ')}
      >
        <Button small onclick={() => revoke(id)}>{t.revoke}</Button>
      </Row>
    {:else}
      <Empty icon={ShieldCheck} title={t.noAllowances}>{t.noAllowancesHint}</Empty>
    {/each}
  </Section>
{/if}
