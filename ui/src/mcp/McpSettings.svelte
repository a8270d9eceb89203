<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug';
  import { call } from '../bridge';
  import { Button, Empty, FailureNotice, Query, Section } from '../kit';
  import type { McpStatus } from '../protocol';
  import { app } from '../state/app.svelte';
  import ServerDialog from './ServerDialog.svelte';
  import ServerRow from './ServerRow.svelte';
  import { t } from './strings';

  const servers = new Query(() => (void app.settings.mcp, call('mcp_servers')), 'mcp');
  let dialog = $state.raw<{ pasting?: boolean; server?: McpStatus }>();
</script>

<FailureNotice failure={servers.failure} onretry={servers.reload} />
{#if servers.value}
  <Section title={t.title} hint={t.hint}>
    {#each servers.value as server (server.name)}
      <ServerRow {server} onedit={() => (dialog = { server })} />
    {:else}
      <Empty icon={Plug} title={t.none}>{t.noneHint}</Empty>
    {/each}
    <div class="row wrap">
      <Button onclick={() => (dialog = {})}>{t.add}</Button>
      <Button onclick={() => (dialog = { pasting: true })}>{t.paste}</Button>
    </div>
  </Section>
{/if}
{#if dialog}<ServerDialog {...dialog} onclose={() => (dialog = undefined)} />{/if}
