//! Following work until it is idle: replies to stdout, progress to stderr, prompts to the terminal.

use std::{
    collections::{HashMap, VecDeque},
    io::IsTerminal,
    process::ExitCode,
};

use retinue_app::{Client, Subscription};
use retinue_protocol::text::{cut, one_line};
use retinue_protocol::{
    ConversationId, Event, Failure, FailureCode, TicketId,
    chat::{Line, Settle, StopReply},
    prompts::{Answer, LeaveUnattended, Outcome, Prompt},
    tickets::{AbortAll, Card, Status},
};

use crate::terminal;

const WAITING: u8 = 2;
const INTERRUPTED: u8 = 130;
const TASK_CHARACTERS: usize = 72;

pub struct Session<'a> {
    client: &'a Client,
    /// `None` follows every conversation.
    conversation: Option<ConversationId>,
    events: Subscription,
    json: bool,
    attended: bool,
    prompts: VecDeque<Prompt>,
    cards: HashMap<TicketId, (Status, String)>,
    failed: bool,
    paused: bool,
}

/// Prints an event as the protocol has it. A turn that failed is an `error` too.
pub fn print_event(event: &Event) {
    terminal::print_raw(&serde_json::to_string(event).unwrap_or_default());
    if let Event::Line(Line { failure: Some(failure), conversation, .. }) = event {
        print_failure(failure.clone(), Some(conversation.clone()));
    }
}

pub fn print_failure(Failure { code, message }: Failure, conversation: Option<ConversationId>) {
    print_event(&Event::Error { code, message, conversation });
}

/// One line about a ticket.
pub fn summary(card: &Card) -> String {
    let task: String = cut(&one_line(&card.task), TASK_CHARACTERS);
    format!("{} {:7} {}: {task}", card.ticket, card.status.as_str(), card.role.as_deref().unwrap_or("task"))
}

/// In an engine that others use too, their prompts are theirs to answer.
async fn leave_unattended(client: &Client, conversation: Option<ConversationId>) -> Result<(), Failure> {
    if conversation.is_none() && client.is_attached() {
        Ok(())
    } else {
        client.run(LeaveUnattended { conversation }).await
    }
}

impl<'a> Session<'a> {
    pub async fn start(client: &'a Client, conversation: Option<ConversationId>, json: bool) -> Result<Self, Failure> {
        let attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if !attended {
            leave_unattended(client, conversation.clone()).await?;
        }
        let (prompts, cards) = Default::default();
        Ok(Self {
            client,
            conversation,
            events: client.subscribe(),
            json,
            attended,
            prompts,
            cards,
            failed: false,
            paused: false,
        })
    }

    /// Counts a ticket towards the exit code though no event may come for it.
    pub fn include(&mut self, card: &Card) {
        self.cards.insert(card.ticket.clone(), (card.status, card.role.clone().unwrap_or_else(|| "A task".into())));
    }

    /// Runs `command` and all that follows from it.
    pub async fn follow(mut self, command: impl Future<Output = Result<(), Failure>>) -> Result<ExitCode, Failure> {
        let (client, conversation) = (self.client, self.conversation.clone());
        let mut settled = std::pin::pin!(async {
            command.await?;
            client.run(Settle { conversation }).await
        });
        let (mut typed, mut interrupt) = (None, std::pin::pin!(tokio::signal::ctrl_c()));
        loop {
            let asking = self.attended && !self.prompts.is_empty();
            tokio::select! {
                biased;
                _ = &mut interrupt => return self.interrupt().await,
                Some(event) = self.events.recv() => self.show(&event),
                result = &mut settled => break result?,
                line = async { typed.get_or_insert_with(terminal::input_lines).recv().await }, if asking => self.answer(line).await?,
            }
        }
        while let Ok(event) = self.events.try_recv() {
            self.show(&event);
        }
        if self.json {
            print_event(&Event::Idle);
        }
        let any = |wanted| self.cards.values().any(|(status, _)| *status == wanted);
        Ok(match (self.failed || any(Status::Failed), self.paused || any(Status::Waiting)) {
            (true, _) => ExitCode::FAILURE,
            (false, true) => ExitCode::from(WAITING),
            (false, false) => ExitCode::SUCCESS,
        })
    }

    /// With an engine of its own, Ctrl-C means stop, so the next start must not take the work up again.
    async fn interrupt(self) -> Result<ExitCode, Failure> {
        if self.client.is_attached() {
            terminal::note("The work goes on in the running Retinue. `retinue stop TASK` stops a task.");
        } else if let Some(conversation) = self.conversation.clone() {
            self.client.run(StopReply { conversation: conversation.clone() }).await?;
            self.client.run(AbortAll { conversation: Some(conversation) }).await?;
            self.client.run(Settle { conversation: self.conversation }).await?;
        }
        Ok(ExitCode::from(INTERRUPTED))
    }

    fn show(&mut self, event: &Event) {
        if event.conversation().zip(self.conversation.as_ref()).is_some_and(|(its, ours)| its != ours) {
            return;
        }
        if self.json {
            print_event(event);
        }
        match event {
            Event::Reply(line) if !self.json => {
                terminal::print(&line.text);
                if !line.unverified.is_empty() {
                    terminal::note(&format!("Not found in the reports: {}", line.unverified.join(", ")));
                }
            }
            Event::Line(Line { failure: Some(Failure { code, message }), .. }) | Event::Error { code, message, .. } => {
                // A budget that is used up waits for the person; nothing has failed.
                *(if *code == FailureCode::Budget { &mut self.paused } else { &mut self.failed }) = true;
                terminal::note(&format!("retinue: {message}"));
            }
            Event::Ticket(card) => {
                self.include(card);
                let why = card.failure.as_ref().map(|failure| format!("\n  {failure}")).unwrap_or_default();
                if !self.json {
                    terminal::note(&(summary(card) + &why));
                }
            }
            Event::Prompt(prompt) => {
                self.prompts.push_back(prompt.clone());
                if self.prompts.len() == 1 {
                    self.put_question();
                }
            }
            Event::PromptClosed { prompt, outcome, .. } => {
                let was_shown = self.prompts.front().is_some_and(|shown| shown.prompt == *prompt);
                self.prompts.retain(|open| open.prompt != *prompt);
                if *outcome == Outcome::Unanswered && !self.json {
                    terminal::note("Nobody answered, so it was not done. `retinue continue TASK` asks again.");
                }
                if was_shown {
                    self.put_question();
                }
            }
            _ => {}
        }
    }

    fn put_question(&self) {
        let Some(prompt) = self.prompts.front().filter(|_| self.attended || !self.json) else { return };
        let who = prompt.ticket.as_ref().map_or("Retinue", |id| self.cards.get(id).map_or("A task", |(_, role)| role));
        terminal::note(&terminal::describe(who, &prompt.question));
        if self.attended {
            terminal::note(terminal::choices(&prompt.question));
        }
    }

    async fn answer(&mut self, line: Option<Option<Vec<u8>>>) -> Result<(), Failure> {
        let Some(line) = line else {
            self.attended = false;
            return leave_unattended(self.client, self.conversation.clone()).await;
        };
        match self.prompts.front().zip(line.and_then(|line| terminal::choice(&line))) {
            Some((Prompt { prompt, .. }, choice)) => {
                if let Err(late) = self.client.run(Answer { prompt: prompt.clone(), choice }).await {
                    terminal::note(&late.message);
                }
            }
            None => self.put_question(),
        }
        Ok(())
    }
}
