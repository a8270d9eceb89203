<script lang="ts">
  import { attempt, common, NumberInput, Row, toast } from '../kit';
  import { app } from '../state/app.svelte';

  type Props = { path: string[]; label: string; hint?: string; unit: string; min?: number; whole?: boolean };
  let { path, label, hint, ...input }: Props = $props();
  const value = $derived(path.reduce<unknown>((group, key) => Reflect.get(Object(group), key), app.settings) as number);
  const save = (value: number) => attempt(app.set(path, value).then(() => toast(common.saved)));
</script>

<Row {label} {hint}><div><NumberInput {label} {value} {...input} onchange={save} /></div></Row>
