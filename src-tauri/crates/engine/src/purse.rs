//! Budgets. A call's worst case is reserved before it starts, so that however many agents run at once,
//! spending passes a budget by one call at most.

use std::sync::Arc;

use parking_lot::Mutex;
use retinue_agent::Halt;
use retinue_ledger::{Budget, Day};
use retinue_models::Cost;
use retinue_protocol::{ConversationId, Failure, TicketId, metering::Spend, tickets::Pause};
use tokio::sync::Notify;

use crate::Engine;

/// What has been spent, and what calls in flight may yet cost.
#[derive(Clone, Copy, Default)]
struct Balance {
    spent: Spend,
    calls_in_flight: u32,
    reserved_tokens: u64,
    reserved_usd: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Room {
    Free,
    /// Only reservations stand in the way, and those may turn out smaller.
    Reserved,
    Spent,
}

impl Balance {
    fn room(&self, cost: &Cost, tokens: u64, usd: f64, budgets: u32) -> Room {
        let (tokens, usd) = (tokens.saturating_mul(budgets.into()), usd * f64::from(budgets));
        // A model that is known to be free goes on when the money has run out.
        let costs_money = cost.usd != Some(0.0);
        let reaches = |used_tokens, used_usd| used_tokens >= tokens || (costs_money && used_usd >= usd);
        if reaches(self.spent.tokens, self.spent.usd) {
            Room::Spent
        } else if reaches(self.spent.tokens + self.reserved_tokens, self.spent.usd + self.reserved_usd) {
            Room::Reserved
        } else {
            Room::Free
        }
    }

    fn reserve(&mut self, cost: &Cost) {
        self.calls_in_flight += 1;
        self.reserved_tokens += cost.tokens;
        self.reserved_usd += cost.usd.unwrap_or(0.0);
    }

    fn release(&mut self, cost: &Cost, spend: Spend) {
        self.spent += spend;
        self.calls_in_flight -= 1;
        self.reserved_tokens -= cost.tokens;
        self.reserved_usd = if self.calls_in_flight == 0 { 0.0 } else { self.reserved_usd - cost.usd.unwrap_or(0.0) };
    }
}

#[derive(Default)]
struct Today {
    date: String,
    extensions: u32,
    balance: Balance,
}

#[derive(Default)]
pub(crate) struct Purse {
    today: Mutex<Today>,
    released: Notify,
}

/// Whose calls these are.
pub struct Account {
    pub conversation: ConversationId,
    pub ticket: Option<TicketId>,
    pub who: String,
    /// How many ticket budgets it may spend. The assistant has only the day's.
    budgets: Option<u32>,
    agreed: Mutex<Option<Budget>>,
    balance: Mutex<Balance>,
}

impl Account {
    pub(crate) fn agree(&self, budget: Budget) {
        *self.agreed.lock() = Some(budget);
    }

    pub(crate) fn of_assistant(conversation: ConversationId) -> Arc<Self> {
        Arc::new(Self {
            conversation,
            ticket: None,
            who: "assistant".into(),
            budgets: None,
            agreed: Mutex::default(),
            balance: Mutex::default(),
        })
    }

    pub(crate) fn of_ticket(ticket: &retinue_ledger::Ticket) -> Arc<Self> {
        Arc::new(Self {
            conversation: ticket.conversation.clone(),
            ticket: Some(ticket.id.clone()),
            who: ticket.role.clone().unwrap_or_else(|| "task".into()),
            budgets: Some(ticket.budgets),
            agreed: Mutex::new(ticket.budget),
            balance: Mutex::new(Balance { spent: ticket.spend, ..Balance::default() }),
        })
    }
}

impl Engine {
    pub async fn today(&self) -> Result<Day, Failure> {
        let date = self.local_time().format("%F").to_string();
        if self.purse.today.lock().date != date {
            let stored = self.ledger.day(date.clone()).await?;
            let mut today = self.purse.today.lock();
            if today.date != date {
                (today.date, today.extensions, today.balance.spent) = (date, stored.extensions, stored.spend);
            }
        }
        let today = self.purse.today.lock();
        Ok(Day { day: today.date.clone(), spend: today.balance.spent, extensions: today.extensions })
    }

    /// Adds one daily budget, if today's is used up.
    pub(crate) async fn extend_today(&self) -> Result<(), Failure> {
        let (day, budget) = (self.today().await?, self.settings().budget.clone());
        let balance = Balance { spent: day.spend, ..Balance::default() };
        let any_call = Cost { tokens: 0, usd: None };
        if balance.room(&any_call, budget.daily_tokens, budget.daily_usd, day.extensions + 1) == Room::Spent {
            self.ledger.person().extend_day(day.day, day.extensions + 1).await?;
            self.purse.today.lock().extensions = day.extensions + 1;
        }
        Ok(())
    }

    /// Waits until `cost` can be set aside. Each success is matched by one `release`.
    pub(crate) async fn reserve(&self, account: &Account, cost: &Cost) -> Result<(), Halt> {
        self.today().await?;
        loop {
            let released = self.purse.released.notified();
            {
                let budget = &self.settings().budget;
                let (mut today, mut own) = (self.purse.today.lock(), account.balance.lock());
                let of_day = today.balance.room(cost, budget.daily_tokens, budget.daily_usd, today.extensions + 1);
                let Budget { tokens, usd } =
                    account.agreed.lock().unwrap_or(Budget { tokens: budget.ticket_tokens, usd: budget.ticket_usd });
                let of_ticket = account.budgets.map(|count| own.room(cost, tokens, usd, count));
                match (of_ticket.unwrap_or(Room::Free), of_day) {
                    (Room::Spent, _) => {
                        return Err(Halt::Pause(Pause::TicketBudget, "It has used up its budget.".into()));
                    }
                    (_, Room::Spent) => {
                        return Err(Halt::Pause(Pause::DailyBudget, "Today's budget is used up.".into()));
                    }
                    // The assistant never waits for a sub-agent's call to end.
                    (Room::Free, of_day) if of_day == Room::Free || account.ticket.is_none() => {
                        today.balance.reserve(cost);
                        own.reserve(cost);
                        return Ok(());
                    }
                    _ => {}
                }
            }
            released.await;
        }
    }

    /// Counts what was spent elsewhere, and returns the date that it counts for.
    pub(crate) fn add_spend(&self, account: &Account, spend: Spend) -> String {
        let mut today = self.purse.today.lock();
        today.balance.spent += spend;
        account.balance.lock().spent += spend;
        today.date.clone()
    }

    /// Turns a reservation into what was really spent, and returns the date that it counts for.
    pub(crate) fn release(&self, account: &Account, cost: &Cost, spend: Spend) -> String {
        let mut today = self.purse.today.lock();
        today.balance.release(cost, spend);
        account.balance.lock().release(cost, spend);
        self.purse.released.notify_waiters();
        today.date.clone()
    }
}
