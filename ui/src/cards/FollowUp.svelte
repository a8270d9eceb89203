<script lang="ts">
  import { call } from '../bridge';
  import { Button, common, FailureNotice, Job, onEnter } from '../kit';

  let { ticket, label, onsent }: { ticket: string; label: string; onsent?: () => void } = $props();
  const job = new Job();
  let text = $state('');

  async function send() {
    if (!text.trim() || !(await job.run(() => call('follow_up', { ticket, text: text.trim() })))) return;
    text = '';
    onsent?.();
  }
</script>

<div class="row">
  <input class="input" aria-label={label} placeholder={label} bind:value={text} onkeydown={onEnter(send)} />
  <Button busy={job.busy || !text.trim()} onclick={send}>{common.send}</Button>
</div>
<FailureNotice failure={job.failure} />
