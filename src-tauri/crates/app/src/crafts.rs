//! The specialists' tools for tables, prices, translation, pictures, speech and prose.

use retinue_engine::Extensions;

pub fn install(extensions: &mut Extensions) {
    for tool in retinue_crafts::tools(extensions.gateway.keys()) {
        extensions.tool(tool);
    }
}
