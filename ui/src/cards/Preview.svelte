<script lang="ts">
  import { call } from '../bridge';
  import { common, FailureNotice, format, Markdown, Query } from '../kit';
  import { t } from './strings';

  let props: { ticket: string; path: string; large?: boolean } = $props();
  const { ticket, path, large } = $derived(props);
  const query = new Query(() => call('preview', { ticket, path }));
  const preview = $derived(query.value);
  const label = $derived(t.preview(format.fileName(path)));
</script>

{#if query.failure}
  <FailureNotice failure={query.failure} />
{:else if !preview}
  <p class="muted small">{common.loading}</p>
{:else if preview.kind === 'image'}
  <img src={preview.data_url} alt={label} decoding="async" class={{ large }} />
{:else if preview.kind === 'audio'}
  <audio src={preview.data_url} aria-label={label} controls preload="metadata"></audio>
{:else if preview.kind === 'none'}
  <p class="muted small">{t.noPreview(format.bytes(preview.bytes))}</p>
{:else}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <div class="excerpt" role="group" aria-label={label} tabindex="0">
    {#if preview.kind === 'text'}
      <Markdown text={preview.text} />
    {:else}
      <div class="prose">
        <table>
          <tbody>
            {#each preview.rows as cells, row (row)}
              <tr>
                {#each cells as cell, column (column)}
                  <svelte:element this={row === 0 && cell ? 'th' : 'td'}>{cell}</svelte:element>
                {/each}
              </tr>
            {/each}
          </tbody>
        </table>
      </div>
    {/if}
    {#if preview.truncated}<p class="more muted small">{t.truncated}</p>{/if}
  </div>
{/if}

<style>
  img {
    display: block;
    max-width: 100%;
    max-height: 340px;
    margin: auto;
    border-radius: 6px;
    background: white;
  }
  .large {
    max-height: 62vh;
  }
  audio {
    display: block;
    width: 100%;
  }
  .excerpt {
    max-height: 240px;
    overflow: auto;
    font-size: 13px;
  }
  table {
    white-space: nowrap;
  }
  .more {
    margin-top: 8px;
  }
</style>
