<script lang="ts">
  import Bug from '@lucide/svelte/icons/bug';
  import Download from '@lucide/svelte/icons/download';
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash';
  import { call, pickSavePath } from '../bridge';
  import { attempt, Button, common, confirm, Dialog, Field, Menu, onEnter, toast } from '../kit';
  import type { Conversation } from '../protocol';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import { t } from './strings';

  let { conversation }: { conversation: Conversation } = $props();
  const id = $derived(conversation.conversation);
  const title = $derived(conversation.title || t.newChat);
  let newTitle = $state<string | null>(null);

  async function rename() {
    const title = newTitle?.trim();
    newTitle = null;
    const renamed = title && (await attempt(call('update_conversation', { conversation: id, title })));
    if (renamed) app.conversations.set(renamed.conversation, renamed);
  }

  async function exportIt() {
    const conversation = id;
    const path = await pickSavePath(`${title.replace(/[\\/:*?"<>|\s]+/g, ' ').trim()}.md`, ['md']);
    if (!path) return;
    await call('export_conversation', { conversation, path });
    toast(t.exported);
  }

  async function remove() {
    const conversation = id;
    if (!(await confirm({ title: t.deleteTitle, text: t.deleteText(title), action: common.delete }))) return;
    await call('delete_conversation', { conversation });
  }

  function showCalls() {
    void chat.open(id);
    navigation.panel = 'debug';
  }
</script>

<Menu
  label={t.options(title)}
  icon={Ellipsis}
  items={[
    { label: t.rename, icon: Pencil, run: () => (newTitle = conversation.title) },
    { label: t.export, icon: Download, run: () => attempt(exportIt()) },
    { label: t.modelCalls, icon: Bug, run: showCalls },
    { label: common.delete, icon: Trash, danger: true, run: () => attempt(remove()) },
  ]}
/>
{#if newTitle !== null}
  <Dialog title={t.rename} onclose={() => (newTitle = null)}>
    <Field label={t.name}>
      <input
        class="input"
        bind:value={newTitle}
        onfocus={(event) => event.currentTarget.select()}
        onkeydown={onEnter(rename)}
      />
    </Field>
    {#snippet actions()}
      <Button kind="primary" onclick={rename}>{common.save}</Button>
    {/snippet}
  </Dialog>
{/if}
