<script lang="ts">
  import { attempt, common, toast } from '../kit';
  import { app } from '../state/app.svelte';
  import { t } from './strings';

  const save = (proxy: string) => app.set(['models', 'proxy'], proxy.trim() || null).then(() => toast(common.saved));
</script>

<input
  class="input"
  aria-label={t.proxy}
  spellcheck="false"
  placeholder="http://127.0.0.1:7890"
  value={app.settings.models.proxy ?? ''}
  onchange={(event) => attempt(save(event.currentTarget.value))}
/>
