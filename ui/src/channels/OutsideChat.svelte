<!-- Stands in for the composer: what the owner typed here would be answered in public. -->
<script lang="ts">
  import { Button } from '../kit';
  import { navigation } from '../state/navigation.svelte';
  import { t } from './strings';
</script>

<div class="row wrap muted small">
  <span>{t.outsideChat}</span>
  <Button small onclick={() => navigation.go('inbox')}>{t.inbox}</Button>
</div>

<style>
  div {
    justify-content: center;
    padding: 14px 20px 22px;
  }
</style>
