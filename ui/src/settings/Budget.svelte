<script lang="ts">
  import { format, Row, Section } from '../kit';
  import { app } from '../state/app.svelte';
  import NumberSetting from './NumberSetting.svelte';
  import { t } from './strings';
</script>

<Section title={t.eachDay} hint={t.eachDayHint}>
  <Row label={t.spentToday} hint={format.usage(app.today)}><b class="numeric">{format.cost(app.today)}</b></Row>
  <NumberSetting path={['budget', 'daily_usd']} label={t.moneyLimit} unit={t.dollars} />
  <NumberSetting path={['budget', 'daily_tokens']} label={t.tokenLimit} hint={t.tokenHint} unit={t.tokens} whole />
</Section>

<Section title={t.eachTask}>
  <NumberSetting path={['budget', 'ticket_usd']} label={t.moneyLimit} unit={t.dollars} />
  <NumberSetting path={['budget', 'ticket_tokens']} label={t.tokenLimit} unit={t.tokens} whole />
</Section>

<Section title={t.checkIn}>
  <NumberSetting path={['agents', 'max_turns']} label={t.turns} unit={t.steps} min={1} whole />
  <NumberSetting path={['agents', 'max_developer_turns']} label={t.developerTurns} unit={t.steps} min={1} whole />
  <NumberSetting path={['agents', 'stall_seconds']} label={t.stall} unit={t.seconds} min={1} />
</Section>
