<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { openFile, showInFolder } from '../bridge';
  import { attempt, Button } from '../kit';
  import { t } from './strings';

  let { path }: { path: string } = $props();
</script>

<Button kind="quiet" small icon={FolderOpen} label={t.showInFolder} onclick={() => attempt(showInFolder(path))} />
<Button small onclick={() => attempt(openFile(path))}>{t.open}</Button>
