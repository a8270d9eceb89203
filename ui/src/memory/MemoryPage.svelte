<script lang="ts">
  import { local, Page, Tabs } from '../kit';
  import { app } from '../state/app.svelte';
  import { navigation } from '../state/navigation.svelte';
  import Diary from './Diary.svelte';
  import Memories from './Memories.svelte';
  import Proposals from './Proposals.svelte';
  import { t } from './strings';

  const PARTS = ['memories', 'diary', 'proposals'] as const;
  const part = $derived(PARTS.find((part) => part === navigation.part) ?? 'memories');
  const Part = $derived({ memories: Memories, diary: Diary, proposals: Proposals }[part]);
</script>

<Page title={t.title} intro={t.intro(local(app.team.assistant.name))}>
  <Tabs
    label={t.parts}
    value={part}
    options={PARTS.map((part) => [part, t[part]])}
    onchange={(part) => navigation.go('memory', part)}
  />
  <Part />
</Page>
