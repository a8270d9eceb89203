use std::process::ExitCode;

use clap::Args;
use retinue_app::Client;
use retinue_protocol::{
    Failure,
    research::{Citation, CitationVerdict, ReadCitedReport},
};

use crate::terminal;

#[derive(Args)]
pub struct Citations {
    /// The task's id, as `retinue tickets` lists it
    ticket: String,
    /// Print each citation with its passage, as JSON
    #[arg(long)]
    json: bool,
}

impl Citations {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let citations = client.run(ReadCitedReport { ticket: self.ticket.into() }).await?.citations;
        if self.json {
            terminal::print_raw(&serde_json::json!(citations).to_string());
        } else if citations.is_empty() {
            terminal::note("That task's report cites nothing.");
        } else {
            citations.iter().for_each(|citation| terminal::print(&describe(citation)));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(Citation { name, quotation, verdict, source, passage }: &Citation) -> String {
    let label = match verdict {
        CitationVerdict::Verified => "verified",
        CitationVerdict::NotInSource => "NOT IN THE SOURCE",
        CitationVerdict::NeverRead => "NEVER READ",
        CitationVerdict::NoQuotation => "no quotation",
    };
    let mut lines = vec![format!("{label}: {name} {}", source.as_ref().map_or("", |source| &source.origin))];
    lines.extend(quotation.as_ref().map(|quotation| format!("  quoted:  {quotation}")));
    let closest = passage.as_ref().filter(|_| *verdict == CitationVerdict::NotInSource);
    lines.extend(closest.map(|passage| format!("  it says: {}", passage.text)));
    lines.join("\n")
}
