<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { attempt, Button, common, Row, Section } from '../kit';
  import { app } from '../state/app.svelte';
  import ServiceForm from './ServiceForm.svelte';
  import { t } from './strings';

  const hosts = $derived(app.settings.web.allow_hosts);
  let typed = $state('');
  const save = (hosts: string[]) => attempt(app.set(['web', 'allow_hosts'], hosts));

  function add(event: SubmitEvent) {
    event.preventDefault();
    if (typed.trim()) void save([...new Set([...hosts, typed.trim()])]);
    typed = '';
  }
</script>

<Section title={t.webSearch} hint={t.webSearchHint}>
  <ServiceForm services={['wikipedia', 'tavily_trial', 'tavily', 'brave', 'bocha', 'searxng']} />
</Section>

<Section title={t.hosts} hint={t.hostsHint}>
  {#each new Set(hosts) as host (host)}
    <Row label={host}>
      <Button
        small
        kind="quiet"
        icon={X}
        label={t.removeHost(host)}
        onclick={() => save(hosts.filter((other) => other !== host))}
      />
    </Row>
  {/each}
  <form class="row" onsubmit={add}>
    <input class="input grow" aria-label={t.host} placeholder="wiki.local" spellcheck="false" bind:value={typed} />
    <Button type="submit">{common.add}</Button>
  </form>
</Section>
