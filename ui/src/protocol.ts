// Generated from the protocol crate by `make bindings`. Do not edit.

export type Action = { "kind": "change", changes: Array<FileChange>, } | { "kind": "new_files", paths: Array<string>, } | { "kind": "read_secret", path: string, } | { "kind": "command", command: string, network: boolean, } | { "kind": "tool", server: string, tool: string, arguments: string, } | { "kind": "fetch", url: string, } | { "kind": "folder", path: string, } | { "kind": "batch", estimate: BatchEstimate, } | { "kind": "proposal", of: ProposalKind, name: string, diff: string, } | { "kind": "schedule", terms: ScheduleTerms, next: Array<number>, };

export type Agenda = { 
/**
 * The earliest first.
 */
occurrences: Array<Occurrence>, 
/**
 * The events that they belong to.
 */
events: Array<CalendarEvent>, 
/**
 * The zone that the person is in.
 */
zone: string, };

export type AgentSettings = { max_parallel: number, foreground_seconds: number, 
/**
 * Whether writers whose roles allow it and whose paths are disjoint may overlap.
 */
overlap_writers: boolean, max_turns: number, max_developer_turns: number, stall_seconds: number, };

/**
 * A lasting choice from a prompt.
 */
export type Allowance = { id: number, 
/**
 * Set when it lasts for one ticket only.
 */
ticket: TicketId | null, folder: string, 
/**
 * `create`, `edit`, `move`, `delete`, `command`, `tool` or `fetch`.
 */
kind: string, 
/**
 * The command, tool or host that it covers; empty for changes to files.
 */
subject: string, at: number, };

export type Api = "chat" | "responses" | "messages";

export type Appearance = "system" | "light" | "dark";

/**
 * What the person agrees to.
 */
export type BatchEstimate = { task: string, count: number, 
/**
 * The first few items.
 */
examples: Array<string>, 
/**
 * Where it will make and change files without asking again. Empty if it only reads.
 */
changes_in: Array<string>, tokens: number, 
/**
 * `None` when the model's price is unknown.
 */
usd: number | null, 
/**
 * Where it pauses.
 */
budget_tokens: number, budget_usd: number, };

export type BatchProgress = { total: number, done: number, failed: number, 
/**
 * The first hundred.
 */
failures: Array<FailedItem>, seconds_left: number | null, budget_tokens: number, budget_usd: number, };

export type BatchRequest = { 
/**
 * What to do with one item. `{file}` stands for its file, and `{column}` for a value of its row.
 */
task: string, role: string | null, 
/**
 * Paths, folders or globs: an item for each file.
 */
files: Array<string>, 
/**
 * A CSV or Excel file: an item for each row.
 */
table: string | null, 
/**
 * Or the rows themselves. The columns `file`, `id`, `after` and `priority` have a meaning.
 */
rows: Record<string, unknown>[], read_only: boolean | null, };

export type BatchSettings = { 
/**
 * A `postgres://` or `sqlite://` address. By default, a file in the app's home.
 */
queue: string | null, };

/**
 * One text in both of the window's languages.
 */
export type Bilingual = { en: string, zh: string, };

export type BudgetSettings = { ticket_tokens: number, ticket_usd: number, daily_tokens: number, daily_usd: number, };

export type BuiltinModel = { id: string, name: string, about: Bilingual, download_bytes: number, memory_bytes: number, recommended: boolean, installed: boolean, 
/**
 * Why this machine cannot take it: too little memory or disk.
 */
unfit: string | null, 
/**
 * Requests that this model can really carry out, to end the first run on.
 */
starters: Array<Bilingual>, };

export type CalendarEvent = { 
/**
 * Empty for one that has not been saved yet.
 */
uid: string, title: string, place: string, notes: string, timing: Timing, 
/**
 * How long it lasts; 1,440 for each whole day.
 */
minutes: number, 
/**
 * Minutes before each start.
 */
reminders: Array<number>, };

export type CalendarImport = { events: number, 
/**
 * What was left out, each with the reason.
 */
skipped: Array<string>, };

export type Card = { ticket: TicketId, conversation: ConversationId, plan: PlanId, 
/**
 * Orders cards: tickets are numbered as they are opened.
 */
number: number, role: string | null, task: string, 
/**
 * Set when it is not one sub-agent's work, as for a `batch`.
 */
job: string | null, status: Status, pause: Pause | null, hold: Hold | null, failure: Failure | null, after: Array<TicketId>, 
/**
 * On a reviewer's card, the ticket whose report it audits.
 */
reviews: TicketId | null, read_only: boolean, background: boolean, 
/**
 * Whether it can still be woken by a follow-up, retry or Continue.
 */
granted: boolean, 
/**
 * What it is doing now.
 */
step: Step | null, 
/**
 * When the running attempt started.
 */
working_since: number | null, 
/**
 * Time worked in the attempts that have ended.
 */
worked_ms: number, spend: Spend, report: string | null, files: Array<string>, };

/**
 * What an expanded card adds.
 */
export type CardDetail = { card: Card, steps: Array<Step>, follow_ups: Array<string>, };

/**
 * Something about an action that the dialog must point out.
 */
export type Caution = "cannot_undo" | "no_sandbox" | "secret" | "runs_by_itself" | "discards_edits";

export type ChangeKind = "create" | "edit" | "move" | "delete";

export type Channel = "github" | "feishu";

/**
 * Who may give work through a channel, and what that work may use.
 */
export type ChannelAccess = { 
/**
 * GitHub logins, or Feishu open ids.
 */
allow: Array<string>, 
/**
 * Feishu's tasks work in it. GitHub's can only read it.
 */
folder: string | null, mode: Mode, 
/**
 * The MCP servers that its tasks may use.
 */
servers: Array<string>, 
/**
 * Whether she also takes up allowed people's messages that do not address her.
 */
unaddressed: boolean, paused: boolean, };

export type ChannelSettings = { github: GithubSettings, feishu: FeishuSettings, };

export type ChannelState = { "kind": "not_set_up" } | { "kind": "off" } | { "kind": "connecting" } | { "kind": "listening", account: string, } | { "kind": "failing", message: string, };

export type ChannelStatus = { channel: Channel, state: ChannelState, };

export type Choice = "once" | "ticket" | "always" | "deny";

export type Citation = { 
/**
 * The source as the report names it: `S3`, or an address.
 */
name: string, quotation: string | null, verdict: CitationVerdict, source: CitedSource | null, 
/**
 * Where the quotation is or, if it is not there, what comes closest.
 */
passage: Passage | null, };

/**
 * What code found when it looked a citation up in the archive.
 */
export type CitationVerdict = "verified" | "not_in_source" | "never_read" | "no_quotation";

export type CitedReport = { 
/**
 * The report, with citation `i` replaced by U+E000, `i` in decimal and U+E001.
 */
text: string, citations: Array<Citation>, };

export type CitedSource = { number: number, kind: SourceKind, title: string, 
/**
 * Its address, path or tool call.
 */
origin: string, read_at: number, };

export type Conversation = { conversation: ConversationId, 
/**
 * Empty until the first message.
 */
title: string, 
/**
 * The first is where relative paths start.
 */
folders: Array<string>, mode: Mode, 
/**
 * Whether it is a thread on another service, which the window only shows.
 */
outside: boolean, updated_at: number, spend: Spend, };

export type ConversationId = string;

/**
 * What became of a message. The first seven are the gate's, and cost no model call.
 */
export type Decision = "own" | "bot" | "stranger" | "old" | "unsubscribed" | "observed" | "watched" | "pending" | "accepted" | "answered" | "ignored" | "routed" | "stopped" | "failed";

/**
 * One reply in the outbox.
 */
export type Delivery = { line: number, text: string, state: DeliveryState, 
/**
 * When its state last changed.
 */
at: number, 
/**
 * The service's address or id for each part that has arrived.
 */
receipts: Array<string>, problem: string | null, };

export type DeliveryState = "waiting" | "sent" | "failed" | "withheld";

export type DiaryNote = { note: number, text: string, at: number, conversation: ConversationId, 
/**
 * Whether it may rest on a report, page or file. Such a note never enters a conversation unasked.
 */
second_hand: boolean, };

/**
 * What the engine tells its clients. Stored facts are announced only after they are committed.
 */
export type Event = { "type": "reply" } & Line | { "type": "line" } & Line | { "type": "delta", conversation: ConversationId, ticket: TicketId | null, text: string, fresh: boolean, } | { "type": "turn", conversation: ConversationId, active: boolean, } | { "type": "ticket" } & Card | { "type": "card" } & Card | { "type": "prompt" } & Prompt | { "type": "prompt_closed", prompt: PromptId, conversation: ConversationId, outcome: Outcome, } | { "type": "conversation" } & Conversation | { "type": "conversation_deleted", conversation: ConversationId, } | { "type": "spend", conversation: ConversationId, total: Spend, today: Spend, } | { "type": "install", model: string, stage: InstallStage, done_bytes: number, total_bytes: number, } | { "type": "reminder" } & Reminder | { "type": "changed", topic: Topic, } | { "type": "error", code: FailureCode, message: string, conversation: ConversationId | null, } | { "type": "idle" };

export type FailedItem = { name: string, why: string, };

/**
 * An error for the person: what happened and what to do next.
 */
export type Failure = { code: FailureCode, message: string, };

/**
 * Why something failed, sorted by what the person can do about it.
 */
export type FailureCode = "refused" | "no_model" | "bad_key" | "out_of_credit" | "offline" | "busy" | "context_overflow" | "stalled" | "cut_off" | "provider" | "budget" | "no_keyring" | "disk_full" | "ledger_damaged" | "already_running" | "internal";

export type FeishuSettings = { app_id: string, 
/**
 * For Lark, `https://open.larksuite.com`.
 */
api_url: string, 
/**
 * The least time between two writes. Waits after a fault grow from it.
 */
pace_seconds: number, access: ChannelAccess, };

export type FileChange = { kind: ChangeKind, path: string, 
/**
 * Where a move ends.
 */
to: string | null, 
/**
 * A unified diff, for text.
 */
diff: string | null, bytes_before: number | null, bytes_after: number | null, };

export type GithubSettings = { repositories: Array<string>, 
/**
 * Whether a task may end in a pushed branch and a pull request.
 */
pull_requests: boolean, api_url: string, git_url: string, poll_seconds: number, 
/**
 * The least time between two writes. Waits after a fault grow from it.
 */
pace_seconds: number, access: ChannelAccess, };

export type HistoryHit = { conversation: ConversationId, title: string, 
/**
 * The message, or for a report the line where its card sits.
 */
line: number, 
/**
 * Set on a report.
 */
ticket: TicketId | null, 
/**
 * `person`, `assistant`, a role's id or `task`.
 */
who: string, at: number, 
/**
 * The text around the first match, in pieces. Every second piece is a match.
 */
excerpt: Array<string>, };

/**
 * What a `queued` ticket is waiting for.
 */
export type Hold = { "kind": "after", ticket: TicketId, } | { "kind": "writer", ticket: TicketId, } | { "kind": "slot" };

/**
 * An OpenAI-compatible images service, in use once it has an address and a model. Its key is `media:images`.
 */
export type ImageSettings = { base_url: string | null, model: string | null, usd_per_image: number | null, };

export type InboxMessage = { message: number, channel: Channel, thread: number, 
/**
 * Such as `acme/site#12`.
 */
thread_key: string, title: string, subscribed: boolean, author: string, 
/**
 * Its start, if it is long.
 */
text: string, url: string | null, at: number, decision: Decision, reason: string | null, conversation: ConversationId | null, line: number | null, tickets: Array<TicketId>, replies: Array<Delivery>, };

export type InstallStage = "downloading" | "verifying" | "importing";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeyStatus = { 
/**
 * Why keys cannot be stored on this machine, if they cannot.
 */
keyring_problem: string | null, 
/**
 * Those of the names asked about that have a key.
 */
stored: Array<string>, };

export type Language = "system" | "en" | "zh";

/**
 * One item of the chat.
 */
export type Line = { 
/**
 * Grows with each line, across conversations.
 */
line: number, conversation: ConversationId, kind: LineKind, text: string, at: number, attachments: Array<string>, 
/**
 * On a reply, the tickets that it rests on.
 */
tickets: Array<TicketId>, 
/**
 * Figures and links in a reply that those tickets' reports do not contain.
 */
unverified: Array<string>, failure: Failure | null, };

export type LineKind = "person" | "assistant" | "plan" | "failure";

/**
 * A program (`command`) or a Streamable HTTP address (`url`). `${NAME}` in a value stands for a secret in the
 * keyring or, failing that, an environment variable.
 */
export type McpServer = { command?: string, args?: Array<string>, env?: { [key in string]: string }, cwd?: string, url?: string, headers?: { [key in string]: string }, 
/**
 * For a server that does not register OAuth clients by itself.
 */
client_id?: string, client_secret?: string, 
/**
 * The loopback port that such a client was registered with.
 */
callback_port?: number, 
/**
 * How long one call may take. By default, 240.
 */
timeout_seconds?: number, disabled?: boolean, };

export type McpSettings = { servers: { [key in string]: McpServer }, };

export type McpState = { "kind": "off" } | { "kind": "idle" } | { "kind": "starting" } | { "kind": "running" } | { "kind": "needs_sign_in" } | { "kind": "signing_in" } | { "kind": "failed", message: string, };

export type McpStatus = { name: string, settings: McpServer, state: McpState, 
/**
 * Whether the running connection rests on a sign-in.
 */
signed_in: boolean, 
/**
 * As last listed.
 */
tools: Array<McpTool>, };

export type McpTool = { name: string, description: string, 
/**
 * As its server declares.
 */
read_only: boolean, };

export type MediaSettings = { images: ImageSettings, speech: SpeechSettings, prices: PriceSettings, };

export type Member = { 
/**
 * A role's id, `assistant` or `reviewer`.
 */
id: string, name: Bilingual, title: Bilingual, city: Bilingual, 
/**
 * What they deliver, in one line.
 */
delivers: Bilingual, 
/**
 * Markdown.
 */
persona: string, 
/**
 * SVG, to be shown only as an image.
 */
avatar: string, background: boolean, read_only: boolean, skills: Array<string>, 
/**
 * Whether the person's own file replaces or adds it.
 */
custom: boolean, };

export type Memory = { memory: number, text: string, 
/**
 * Whether it says who the person is. The profile is recalled before anything else.
 */
profile: boolean, at: number, 
/**
 * `None` if the person typed it on the memory page.
 */
source: MemorySource | null, };

/**
 * The person's own message that an entry comes from.
 */
export type MemorySource = { conversation: ConversationId, line: number, 
/**
 * The start of the message.
 */
said: string, };

/**
 * How much may happen without asking. Ordered from tightest to loosest, so `min` tightens.
 */
export type Mode = "read-only" | "ask" | "edits" | "auto";

/**
 * One call, as the debug panel lists it.
 */
export type ModelCall = { id: number, conversation: ConversationId, ticket: TicketId | null, 
/**
 * `assistant`, a role's id, or `task` for a sub-agent with no role.
 */
who: string, model: string, at: number, duration_ms: number, usage: Usage | null, usd: number | null, error: string | null, };

export type ModelCallDetail = { request: JsonValue, reply: JsonValue, };

export type ModelChoice = { 
/**
 * A key of `ModelSettings::providers`, or `builtin`.
 */
provider: string, model: string, };

/**
 * Each fact that is given replaces the built-in one. Prices are US dollars per million tokens.
 */
export type ModelFacts = { context_tokens?: number | null, max_output_tokens?: number | null, sees_images?: boolean | null, 
/**
 * Whether it wants short prompts.
 */
small?: boolean | null, input_usd?: number | null, output_usd?: number | null, cache_read_usd?: number | null, cache_write_usd?: number | null, };

export type ModelSettings = { 
/**
 * The assistant's model, and everyone else's unless `roles` names one.
 */
default: ModelChoice | null, 
/**
 * By role id, with `reviewer` for the audit.
 */
roles: { [key in string]: ModelChoice }, providers: { [key in string]: ProviderSettings }, 
/**
 * By default, the system's proxy.
 */
proxy: string | null, 
/**
 * By model name: corrections to what Retinue knows of a model.
 */
facts?: { [key in string]: ModelFacts }, };

export type Occurrence = { uid: string, 
/**
 * Written as in its event's `timing`.
 */
start: string, starts_at: number, ends_at: number, };

/**
 * How a prompt ended.
 */
export type Outcome = { "answered": Choice } | "unanswered" | "cancelled";

/**
 * All that a client needs when it starts or attaches. Events keep it current.
 */
export type Overview = { 
/**
 * The most recent 100; `conversations` pages on.
 */
conversations: Array<Conversation>, 
/**
 * Every ticket that is queued, working or waiting.
 */
open_cards: Array<Card>, prompts: Array<Prompt>, 
/**
 * Where the assistant is in the middle of a turn.
 */
turns: Array<ConversationId>, today: Spend, settings: Settings, team: Team, 
/**
 * False until a model is chosen, which is when the first run shows.
 */
has_model: boolean, };

export type Page = { 
/**
 * Oldest first.
 */
lines: Array<Line>, 
/**
 * The cards of those lines' plans, with their reviewers'.
 */
cards: Array<Card>, has_earlier: boolean, };

/**
 * A stretch of an archived source, with the text around it.
 */
export type Passage = { before: string, text: string, after: string, };

/**
 * Why a ticket is `waiting`.
 */
export type Pause = "question" | "progress" | "unanswered" | "conflict" | "ticket_budget" | "daily_budget" | "turns" | "loop" | "stall" | "stale";

export type PermissionSettings = { mode: Mode, timeout_seconds: number, };

export type PlanId = string;

/**
 * A service that Retinue knows how to talk to.
 */
export type Preset = { id: string, name: string, api: Api, base_url: string, needs_key: boolean, 
/**
 * Models to suggest, the recommended one first.
 */
models: Array<string>, };

/**
 * What a card can show of a file.
 */
export type Preview = { "kind": "image", data_url: string, } | { "kind": "audio", data_url: string, } | { "kind": "table", rows: Array<Array<string>>, truncated: boolean, } | { "kind": "text", text: string, truncated: boolean, } | { "kind": "none", bytes: number, };

/**
 * Twelve Data, whose key is `prices:twelvedata`.
 */
export type PriceSettings = { 
/**
 * By default, Twelve Data's own address.
 */
base_url: string | null, };

export type Prompt = { prompt: PromptId, conversation: ConversationId, 
/**
 * `None` when the assistant asks.
 */
ticket: TicketId | null, asked_at: number, expires_at: number, action: Action, cautions: Array<Caution>, 
/**
 * Whether `ticket` and `always` are on offer. If not, they count as `once`.
 */
lasting: boolean, };

export type PromptId = string;

export type Proposal = { proposal: number, kind: ProposalKind, 
/**
 * A skill's name, a member's id, a setting's dotted path or an event's title.
 */
name: string, 
/**
 * Her own words.
 */
reason: string, 
/**
 * A unified diff, made by Retinue.
 */
diff: string, state: ProposalState, at: number, };

export type ProposalKind = "skill" | "role" | "persona" | "setting" | "event";

export type ProposalState = "open" | "applied" | "declined" | "reverted";

/**
 * A provider that the person has set up. Its key is in the keyring, never here.
 */
export type ProviderSettings = { 
/**
 * By default, the preset with the provider's own id.
 */
preset?: string | null, api?: Api | null, base_url?: string | null, };

/**
 * A reminder that has come due. It stays until the person dismisses it.
 */
export type Reminder = { uid: string, title: string, place: string, starts_at: number, all_day: boolean, };

export type Schedule = { schedule: string, terms: ScheduleTerms, state: ScheduleState, next_at: number | null, 
/**
 * Where its runs and their results appear, from the first run on.
 */
conversation: ConversationId, runs: number, last_run_at: number | null, 
/**
 * The run whose outcome is not known yet.
 */
running: TicketId | null, 
/**
 * Runs in a row that failed.
 */
failures: number, };

export type ScheduleState = "active" | "paused" | "failing" | "missed" | "finished";

/**
 * What the person confirms. It never changes; anything else is a new schedule.
 */
export type ScheduleTerms = { task: string, role: string | null, timing: Timing, folders: Array<string>, 
/**
 * If not, it may change files in `folders` without asking.
 */
read_only: boolean, 
/**
 * The budget of each run.
 */
usd: number, tokens: number, };

export type SearchService = "wikipedia" | "tavily_trial" | "tavily" | "brave" | "bocha" | "searxng";

export type Settings = { agents: AgentSettings, permissions: PermissionSettings, budget: BudgetSettings, models: ModelSettings, media: MediaSettings, web: WebSettings, mcp: McpSettings, channels: ChannelSettings, batch: BatchSettings, window: WindowSettings, };

export type SourceKind = "page" | "file" | "tool" | "excerpt";

/**
 * An OpenAI-compatible speech service, in use once it has an address and a model. Its key is `media:speech`.
 */
export type SpeechSettings = { base_url: string | null, model: string | null, voice: string | null, usd_per_million_characters: number | null, 
/**
 * A folder of Piper voices, used when there is no service and `piper` is installed.
 */
piper_voices: string | null, };

/**
 * A running total. Unknown is never shown as zero: the two counts say how much is missing.
 */
export type Spend = { calls: number, 
/**
 * Input and output together, with an estimate for each unmetered call.
 */
tokens: number, 
/**
 * The cost of the calls whose price is known.
 */
usd: number, 
/**
 * Calls whose cost is unknown.
 */
unpriced: number, 
/**
 * Calls whose provider reported no usage.
 */
unmetered: number, };

export type Status = "queued" | "working" | "waiting" | "done" | "failed" | "aborted";

/**
 * One tool call, in a few words.
 */
export type Step = { tool: string, 
/**
 * The path, query, address or command that it works on.
 */
subject: string, failed: boolean, };

export type Team = { assistant: Member, roles: Array<Member>, reviewer: Member, 
/**
 * Files that could not be loaded, each with the reason. Their last good versions stay in use.
 */
problems: Array<string>, };

export type TicketChanges = { changes: Array<FileChange>, undo: UndoState, };

export type TicketId = string;

/**
 * When something happens. Times are those on the wall, so 08:00 stays 08:00 when the clocks change.
 */
export type Timing = { 
/**
 * `2027-03-01T09:00:00`, or `2027-03-01` for a whole day.
 */
start: string, 
/**
 * An IANA name. `None` is wherever the person is at the time.
 */
zone: string | null, 
/**
 * An iCalendar rule, such as `FREQ=WEEKLY;BYDAY=MO,TH`.
 */
repeat: string | null, 
/**
 * Further starts, written like `start`.
 */
also: Array<string>, 
/**
 * Starts that are left out. A date leaves out that whole day.
 */
except: Array<string>, };

export type Topic = "settings" | "team" | "changes" | "allowances" | "memory" | "diary" | "calendar" | "reminders" | "schedules" | "proposals" | "mcp" | "channels";

export type UndoState = "possible" | "undone" | "expired";

/**
 * Tokens of one call, as the provider reported them.
 */
export type Usage = { 
/**
 * All input, cached or not.
 */
input: number, output: number, cache_read: number, cache_write: number, };

export type WebSettings = { 
/**
 * Private hosts that `fetch` may reach, on any port.
 */
allow_hosts: Array<string>, 
/**
 * `None` until the person has chosen, which searches as `wikipedia` does.
 */
search: SearchService | null, 
/**
 * Where a service is, if not at its usual address. SearXNG has no usual one.
 */
search_urls: { [key in SearchService]?: string }, };

export type WindowSettings = { language: Language, appearance: Appearance, };

export type Commands = {
  abort: { args: { ticket: TicketId, }; reply: null };
  abort_all: { args: { conversation?: ConversationId | null, }; reply: null };
  add_mcp_servers: { args: { json: string, replace?: boolean | null, this_run_only?: boolean | null, }; reply: Array<string> };
  add_schedule: { args: { terms: ScheduleTerms, }; reply: Schedule };
  agenda: { args: { from: number, to: number, }; reply: Agenda };
  allowances: { args: Record<symbol, never>; reply: Array<Allowance> };
  answer: { args: { prompt: PromptId, choice: Choice, }; reply: null };
  batch: { args: { ticket: TicketId, }; reply: BatchProgress | null };
  builtin_models: { args: Record<symbol, never>; reply: Array<BuiltinModel> };
  cancel_install: { args: Record<symbol, never>; reply: null };
  card: { args: { ticket: TicketId, }; reply: CardDetail };
  changes: { args: { ticket: TicketId, }; reply: TicketChanges };
  channels: { args: Record<symbol, never>; reply: Array<ChannelStatus> };
  check_channel: { args: { channel: Channel, settings?: ChannelSettings | null, }; reply: string };
  check_clock: { args: Record<symbol, never>; reply: null };
  check_mcp_server: { args: { name: string, }; reply: McpStatus };
  cited_report: { args: { ticket: TicketId, }; reply: CitedReport };
  clear_diary: { args: { note?: number | null, }; reply: null };
  conversations: { args: { before?: number | null, }; reply: Array<Conversation> };
  decide_proposal: { args: { proposal: number, state: ProposalState, }; reply: null };
  delete_conversation: { args: { conversation: ConversationId, }; reply: null };
  delete_event: { args: { uid: string, start?: string | null, }; reply: null };
  delete_memory: { args: { memory: number, }; reply: null };
  delete_schedule: { args: { schedule: string, }; reply: null };
  diary: { args: Record<symbol, never>; reply: Array<DiaryNote> };
  dismiss_reminder: { args: { uid: string, }; reply: null };
  export_calendar: { args: { path: string, }; reply: number };
  export_conversation: { args: { conversation: ConversationId, path: string, }; reply: null };
  extend_today: { args: { conversation: ConversationId, }; reply: null };
  follow_up: { args: { ticket: TicketId, text: string, }; reply: null };
  hold_search: { args: { hold: boolean, }; reply: null };
  import_calendar: { args: { path: string, }; reply: CalendarImport };
  inbox: { args: { all?: boolean | null, before?: number | null, }; reply: Array<InboxMessage> };
  install_model: { args: { model: string, mirror?: string | null, }; reply: BuiltinModel };
  key_status: { args: { names: Array<string>, }; reply: KeyStatus };
  leave_unattended: { args: { conversation?: ConversationId | null, }; reply: null };
  list_models: { args: { provider: string, }; reply: Array<string> };
  listen: { args: Record<symbol, never>; reply: string };
  mcp_servers: { args: Record<symbol, never>; reply: Array<McpStatus> };
  memories: { args: Record<symbol, never>; reply: Array<Memory> };
  model_call: { args: { call: number, }; reply: ModelCallDetail };
  model_calls: { args: { conversation?: ConversationId | null, before?: number | null, }; reply: Array<ModelCall> };
  model_choice: { args: { who: string, }; reply: ModelChoice };
  new_conversation: { args: { folder?: string | null, mode?: Mode | null, }; reply: Conversation };
  overview: { args: Record<symbol, never>; reply: Overview };
  page: { args: { conversation: ConversationId, before?: number | null, }; reply: Page };
  pause_schedule: { args: { schedule: string, paused: boolean, }; reply: null };
  presets: { args: Record<symbol, never>; reply: Array<Preset> };
  preview: { args: { ticket: TicketId, path: string, }; reply: Preview };
  proposals: { args: Record<symbol, never>; reply: Array<Proposal> };
  reevaluate: { args: { message: number, }; reply: null };
  reminders: { args: Record<symbol, never>; reply: Array<Reminder> };
  remove_channel: { args: { channel: Channel, }; reply: null };
  remove_mcp_server: { args: { name: string, }; reply: null };
  remove_model: { args: { model: string, }; reply: null };
  resend_reply: { args: { line: number, }; reply: null };
  resume: { args: { one_off?: boolean | null, }; reply: null };
  retry: { args: { ticket: TicketId, }; reply: null };
  retry_reply: { args: { conversation: ConversationId, }; reply: null };
  revoke_allowance: { args: { allowance: number, }; reply: null };
  run_schedule: { args: { schedule: string, }; reply: Schedule };
  run_tool: { args: { conversation: ConversationId, name: string, arguments: string, }; reply: string };
  save_event: { args: { event: CalendarEvent, }; reply: CalendarEvent };
  save_memory: { args: { memory?: number | null, text: string, profile: boolean, }; reply: null };
  schedules: { args: Record<symbol, never>; reply: Array<Schedule> };
  search_history: { args: { query: string, }; reply: Array<HistoryHit> };
  send: { args: { conversation: ConversationId, text: string, attachments?: Array<string> | null, }; reply: null };
  set_key: { args: { name: string, key?: string | null, this_run_only?: boolean | null, }; reply: null };
  set_persona: { args: { member: string, persona?: string | null, }; reply: Team };
  set_setting: { args: { path: Array<string>, value: JsonValue, }; reply: Settings };
  settings: { args: Record<symbol, never>; reply: Settings };
  settle: { args: { conversation?: ConversationId | null, }; reply: null };
  sign_in_mcp_server: { args: { name: string, }; reply: string };
  sign_out_mcp_server: { args: { name: string, }; reply: null };
  start_batch: { args: { conversation: ConversationId, batch: BatchRequest, queue?: string | null, accepted?: boolean | null, }; reply: TicketId };
  stop_reply: { args: { conversation: ConversationId, }; reply: null };
  subscribe_thread: { args: { thread: number, subscribed: boolean, }; reply: null };
  team: { args: Record<symbol, never>; reply: Team };
  test_model: { args: { choice: ModelChoice, }; reply: null };
  test_search: { args: { service: SearchService, }; reply: number };
  thumbnail: { args: { ticket: TicketId, path: string, }; reply: string };
  undo: { args: { ticket: TicketId, }; reply: null };
  update_conversation: { args: { conversation: ConversationId, title?: string | null, folders?: Array<string> | null, mode?: Mode | null, }; reply: Conversation };
  use_model_file: { args: { path: string, }; reply: BuiltinModel };
};
