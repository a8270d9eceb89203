<!-- Who may give work through a connection, and what that work may use. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { pickFolder } from '../bridge';
  import { modeHints, modeNames, MODES } from '../chat/strings';
  import { Button, common, format, Row, Select, Switch } from '../kit';
  import type { Channel, ChannelSettings } from '../protocol';
  import { app } from '../state/app.svelte';
  import NamesInput from './NamesInput.svelte';
  import { t } from './strings';

  let { channel, draft = $bindable() }: { channel: Channel; draft: ChannelSettings } = $props();
  const { access } = $derived(draft[channel]);
  const isGithub = $derived(channel === 'github');

  async function chooseFolder() {
    access.folder = (await pickFolder()) ?? access.folder;
  }
  function lend(server: string, on: boolean) {
    access.servers = [...access.servers.filter((name) => name !== server), ...(on ? [server] : [])];
  }
</script>

<NamesInput
  bind:names={access.allow}
  label={t.people}
  hint={isGithub ? t.githubPeople : t.feishuPeople}
  required={isGithub}
/>
<Row label={t.mode} hint={modeHints[access.mode]}>
  <Select
    label={t.mode}
    value={access.mode}
    options={MODES.map((mode) => [mode, modeNames[mode]])}
    onchange={(mode) => (access.mode = mode)}
  />
</Row>
<Row label={t.folder} hint={isGithub ? t.githubFolder : t.feishuFolder}>
  <Button small onclick={chooseFolder}>{access.folder ? format.fileName(access.folder) : t.choose}</Button>
  {#if access.folder}<Button
      small
      kind="quiet"
      icon={X}
      label={common.remove}
      onclick={() => (access.folder = null)}
    />{/if}
</Row>
{#if isGithub}
  <Row label={t.pullRequests} hint={t.pullRequestsHint}>
    <Switch
      label={t.pullRequests}
      checked={draft.github.pull_requests}
      onchange={(on) => (draft.github.pull_requests = on)}
    />
  </Row>
{/if}
<Row label={t.unaddressed} hint={t.unaddressedHint}>
  <Switch label={t.unaddressed} checked={access.unaddressed} onchange={(on) => (access.unaddressed = on)} />
</Row>
{#each Object.keys(app.settings.mcp.servers) as server (server)}
  <Row label={t.useTool(server)}>
    <Switch label={t.useTool(server)} checked={access.servers.includes(server)} onchange={(on) => lend(server, on)} />
  </Row>
{/each}
