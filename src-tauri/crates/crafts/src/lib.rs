//! The specialists' own tools.

mod deliver;
mod images;
mod office;
mod prices;
mod service;
mod speech;
mod story;
mod tables;
mod translate;
mod words;

use std::sync::Arc;

use retinue_models::Keys;
use retinue_tools::Tool;

/// The tools for tables, prices, translation, pictures, speech and prose. Nothing is started or read here.
pub fn tools(keys: &Keys) -> Vec<Arc<dyn Tool>> {
    let others: [Arc<dyn Tool>; 7] = [
        Arc::new(prices::GetPrices(keys.clone())),
        Arc::new(translate::TranslateFile),
        Arc::new(images::GenerateImage(keys.clone())),
        Arc::new(images::RenderSvg),
        Arc::new(speech::Speak(keys.clone())),
        Arc::new(words::CountWords),
        Arc::new(story::StoryStatus),
    ];
    tables::TableTool::ALL
        .map(|tool| Arc::new(tool) as Arc<dyn Tool>)
        .into_iter()
        .chain(others)
        .chain(office::tools())
        .collect()
}
