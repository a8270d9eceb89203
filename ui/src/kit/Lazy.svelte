<script lang="ts" generics="Props extends object">
  import { asFailure } from '../bridge';
  import type { Loader } from '../registry';
  import FailureNotice from './FailureNotice.svelte';

  let { load, props }: { load: Loader<Props>; props: Props } = $props();
</script>

{#await load() then { default: Loaded }}
  <Loaded {...props} />
{:catch error}
  <FailureNotice failure={asFailure(error)} />
{/await}
