<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link';
  import { openLink } from '../bridge';
  import { attempt, Button, Field, KeyInput, type Secret, Select } from '../kit';
  import type { FeishuSettings } from '../protocol';
  import { CONSOLES } from './draft';
  import { channelNames, t } from './strings';

  let { settings = $bindable(), secret }: { settings: FeishuSettings; secret: Secret } = $props();
  const SCOPES = [
    'im:message.p2p_msg:readonly',
    'im:message.group_at_msg:readonly',
    'im:message.group_msg',
    'im:message:send_as_bot',
  ];
  // An address from the settings file stays on offer.
  const services = $derived(
    [
      ...new Map([
        [settings.api_url, settings.api_url],
        [CONSOLES.feishu, channelNames.feishu],
        [CONSOLES.lark, 'Lark'],
      ]),
    ].sort(),
  );
</script>

<p>{t.feishuApp}</p>
<p class="scopes muted">{SCOPES.join('\n')}</p>
<div class="row wrap">
  <div>
    <Select
      label={t.service}
      value={settings.api_url}
      options={services}
      onchange={(url) => (settings.api_url = url)}
    />
  </div>
  <Button icon={ExternalLink} onclick={() => attempt(openLink(`${settings.api_url}/app`))}>{t.openConsole}</Button>
</div>
<Field label={t.appId}>
  <input class="input" required spellcheck="false" placeholder="cli_…" bind:value={settings.app_id} />
</Field>
<KeyInput {secret} label={t.appSecret} hint={t.keptSafe} />

<style>
  .scopes {
    font: 12px/1.7 var(--mono);
    white-space: pre-line;
  }
</style>
