<script lang="ts">
  import { call } from '../bridge';
  import { FailureNotice, Query, Section } from '../kit';
  import type { Channel } from '../protocol';
  import { app } from '../state/app.svelte';
  import ChannelRow from './ChannelRow.svelte';
  import SetupDialog from './SetupDialog.svelte';
  import { t } from './strings';

  const statuses = new Query(() => (void app.settings.channels, call('channels')), 'channels');
  let editing = $state<Channel>();
</script>

<FailureNotice failure={statuses.failure} onretry={statuses.reload} />
{#if statuses.value}
  <Section title={t.connections} hint={t.connectionsHint}>
    {#each statuses.value as status (status.channel)}
      <ChannelRow {status} onedit={() => (editing = status.channel)} />
    {/each}
  </Section>
{/if}
{#if editing}<SetupDialog channel={editing} onclose={() => (editing = undefined)} />{/if}
