<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder';
  import FolderMinus from '@lucide/svelte/icons/folder-minus';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import { openFile, pickFolder } from '../bridge';
  import { attempt, format, Menu, type MenuItem } from '../kit';
  import { chat } from '../state/chat.svelte';
  import { t } from './strings';

  const { folders } = $derived(chat);
  /** The engine names a chat's own folder by its date and a few letters, which say nothing here. */
  const OWN = /[\\/]Retinue[\\/]\d{4}-\d\d-\d\d \w{5}$/;
  const nameOf = (path?: string) => (path && !OWN.test(path) ? format.fileName(path) : t.ownFolder);
  const name = $derived(nameOf(folders[0]));

  async function pick(keep: string[]) {
    const folder = await pickFolder();
    if (folder && !keep.includes(folder)) await chat.choose({ folders: [...keep, folder] });
  }

  const open = (path: string): MenuItem => ({
    label: t.openFolder(format.fileName(path)),
    hint: path,
    icon: FolderOpen,
    run: () => attempt(openFile(path)),
  });
  const leave = (path: string): MenuItem => ({
    label: t.leaveFolder(format.fileName(path)),
    icon: FolderMinus,
    run: () => attempt(chat.choose({ folders: folders.filter((other) => other !== path) })),
  });
  const items = $derived([
    ...folders.map(open),
    { label: t.chooseFolder, hint: t.chooseFolderHint, icon: Folder, run: () => attempt(pick([])) },
    ...(folders.length ? [{ label: t.addFolder, icon: FolderPlus, run: () => attempt(pick(folders)) }] : []),
    ...(folders.length > 1 ? folders.map(leave) : []),
  ]);
</script>

<Menu label={t.folder(name)} icon={Folder} {items}>
  <span class="clip">{name}</span>
  {#if folders.length > 1}+{folders.length - 1}{/if}
</Menu>

<style>
  span {
    max-width: min(200px, 26vw);
  }
</style>
