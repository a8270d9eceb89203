<script lang="ts">
  import { Page, Tabs } from '../kit';
  import { navigation } from '../state/navigation.svelte';
  import Events from './Events.svelte';
  import Schedules from './Schedules.svelte';
  import { t } from './strings';

  const PARTS = ['events', 'schedules'] as const;
  const part = $derived(PARTS.find((part) => part === navigation.part) ?? 'events');
</script>

<Page title={t.title} wide>
  <Tabs
    label={t.parts}
    value={part}
    options={PARTS.map((part) => [part, t[part]])}
    onchange={(part) => navigation.go('calendar', part)}
  />
  {#if part === 'events'}<Events />{:else}<Schedules />{/if}
</Page>
