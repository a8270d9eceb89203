<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import ShieldCheck from '@lucide/svelte/icons/shield-check';
  import Square from '@lucide/svelte/icons/square';
  import { call, pickFiles } from '../bridge';
  import { attempt, Button, common, local, Menu, onEnter } from '../kit';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import Attachment from './Attachment.svelte';
  import FolderMenu from './FolderMenu.svelte';
  import { modeHints, modeNames, MODES, t } from './strings';

  let box: HTMLTextAreaElement;
  const draft = $derived(chat.draft);
  const label = $derived(t.message(local(app.team.assistant.name)));
  const empty = $derived(!draft.text.trim() && !draft.attachments.length);
  const modes = $derived(
    MODES.map((mode) => ({
      label: modeNames[mode],
      hint: modeHints[mode],
      checked: mode === chat.mode,
      run: () => attempt(chat.choose({ mode })),
    })),
  );

  function send() {
    void attempt(chat.send());
    box.focus();
  }

  function stopReply() {
    if (chat.id) void attempt(call('stop_reply', { conversation: chat.id }));
    box.focus();
  }

  function detach(path: string) {
    draft.attachments = draft.attachments.filter((other) => other !== path);
    box.focus();
  }

  $effect(() => {
    if (draft) box.focus();
  });
</script>

<div class="composer">
  <div class="box">
    {#if draft.attachments.length}
      <div class="attachments row wrap">
        {#each draft.attachments as path (path)}<Attachment {path} onremove={() => detach(path)} />{/each}
      </div>
    {/if}
    <div class="text">
      <!-- An unseen copy of the text gives the box its height, with no measuring. -->
      <div aria-hidden="true">{draft.text.slice(0, 2000)}&nbsp;</div>
      <textarea
        id="composer"
        rows="1"
        aria-label={label}
        placeholder={label}
        bind:this={box}
        bind:value={draft.text}
        onkeydown={onEnter(send)}></textarea>
    </div>
    <div class="tools row">
      <Button
        kind="quiet"
        small
        icon={Paperclip}
        label={t.attach}
        onclick={() => attempt(pickFiles().then((paths) => chat.attach(paths)))}
      />
      <FolderMenu />
      <Menu label={t.mode(modeNames[chat.mode])} icon={ShieldCheck} items={modes}>{modeNames[chat.mode]}</Menu>
      <span class="grow"></span>
      <div class="send row">
        {#if chat.id && app.turns.has(chat.id)}<Button icon={Square} label={t.stopReply} onclick={stopReply} />{/if}
        <Button kind="primary" icon={ArrowUp} label={common.send} disabled={empty} onclick={send} />
      </div>
    </div>
  </div>
</div>

<style>
  .composer {
    flex: none;
    padding: 0 20px 16px;
  }
  .box {
    max-width: var(--column);
    margin: 0 auto;
    border-color: var(--line-strong);
    border-radius: 18px;
    box-shadow: var(--shadow);
  }
  .box:has(textarea:focus) {
    border-color: color-mix(in srgb, var(--accent) 55%, var(--line));
  }
  .attachments {
    gap: 6px;
    max-height: 104px;
    padding: 10px 12px 0;
    overflow-y: auto;
  }
  .text {
    position: relative;
  }
  .text > * {
    max-height: min(30vh, 240px);
    padding: 13px 16px 6px;
    font-size: 14.5px;
    line-height: 22px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .text > div {
    overflow: hidden;
    visibility: hidden;
  }
  textarea {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    border: 0;
    outline: none;
    background: none;
    resize: none;
  }
  .tools {
    gap: 2px;
    padding: 2px 9px 9px;
  }
  .send :global(button) {
    border-radius: 50%;
  }
  .send :global(.lucide-square) {
    width: 12px;
    fill: currentColor;
  }
</style>
