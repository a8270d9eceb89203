<script lang="ts">
  import ExternalLink from '@lucide/svelte/icons/external-link';
  import { openLink } from '../bridge';
  import { attempt, Button, Field, KeyInput, type Secret } from '../kit';
  import type { GithubSettings } from '../protocol';
  import NamesInput from './NamesInput.svelte';
  import { t } from './strings';

  let { settings = $bindable(), secret }: { settings: GithubSettings; secret: Secret } = $props();
  const makeToken = () => attempt(openLink(`${settings.git_url}/settings/personal-access-tokens/new`));
</script>

<p>{t.githubToken}</p>
<div><Button small icon={ExternalLink} onclick={makeToken}>{t.openTokens}</Button></div>
<KeyInput {secret} label={t.token} hint={t.keptSafe} />
<NamesInput bind:names={settings.repositories} label={t.repositories} hint={t.repositoriesHint} required />
<details>
  <summary class="muted small">{t.otherServer}</summary>
  <div class="row">
    <div class="grow"><Field label={t.apiAddress}><input class="input" bind:value={settings.api_url} /></Field></div>
    <div class="grow"><Field label={t.gitAddress}><input class="input" bind:value={settings.git_url} /></Field></div>
  </div>
</details>

<style>
  details > div {
    margin-top: 10px;
  }
</style>
