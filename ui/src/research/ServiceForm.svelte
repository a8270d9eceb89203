<!-- Chooses a search service. One that needs a key or an address is used only once a search with it has worked. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import { call, openLink } from '../bridge';
  import { attempt, Badge, Button, FailureNotice, Field, Job, KeyInput, Secret, Select, toast } from '../kit';
  import type { SearchService } from '../protocol';
  import { app } from '../state/app.svelte';
  import { serviceHints, serviceNames, t } from './strings';

  let { services }: { services: SearchService[] } = $props();
  const KEY_PAGES: Partial<Record<SearchService, string>> = {
    tavily: 'https://app.tavily.com',
    brave: 'https://brave.com/search/api/',
    bocha: 'https://open.bochaai.com',
  };

  const inUse = $derived(app.settings.web.search ?? 'wikipedia');
  let picked = $state<SearchService>();
  const service = $derived(picked ?? (services.includes(inUse) ? inUse : (services[0] ?? inUse)));
  const keyPage = $derived(KEY_PAGES[service]);
  const needsSetUp = (service: SearchService) => service in KEY_PAGES || service === 'searxng';
  let address = $state(app.settings.web.search_urls.searxng ?? '');
  const secret = new Secret(() => `search:${service}`);
  const job = new Job();

  function pick(chosen: SearchService) {
    [picked, secret.typed, job.failure] = [chosen, '', null];
    if (!needsSetUp(chosen)) void job.run(() => app.set(['web', 'search'], chosen));
  }

  function use(event: SubmitEvent) {
    event.preventDefault();
    const chosen = service;
    void job.run(async () => {
      if (chosen === 'searxng') await app.set(['web', 'search_urls', 'searxng'], address.trim());
      else await secret.save();
      await call('test_search', { service: chosen });
      secret.typed = '';
      toast(t.works(serviceNames[chosen]));
      await app.set(['web', 'search'], chosen);
    });
  }
</script>

<form class="stack" onsubmit={use}>
  <Field label={t.service} hint={serviceHints[service]}>
    <Select value={service} options={services.map((id) => [id, serviceNames[id]])} onchange={pick} />
  </Field>
  {#if keyPage}
    <KeyInput {secret} label={t.key} />
  {:else if service === 'searxng'}
    <Field label={t.address}>
      <input class="input" type="url" required placeholder="http://localhost:8080" bind:value={address} />
    </Field>
  {/if}
  <FailureNotice failure={job.failure} fromModel={false} />
  {#if needsSetUp(service)}
    <div class="row wrap">
      <Button type="submit" kind="primary" busy={job.busy}>{service === inUse ? t.check : t.use}</Button>
      {#if keyPage}<Button kind="quiet" onclick={() => attempt(openLink(keyPage))}>{t.getKey}</Button>{/if}
      {#if service === inUse}<Badge tone="good" icon={Check}>{t.inUse}</Badge>{/if}
    </div>
  {/if}
</form>
