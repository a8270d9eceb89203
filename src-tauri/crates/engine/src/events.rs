use std::sync::Arc;

use parking_lot::Mutex;
use retinue_protocol::Event;
use tokio::sync::mpsc;

/// Every event from the moment of subscribing, in order. Nothing is dropped, and no subscriber holds up the engine.
pub type Subscription = mpsc::UnboundedReceiver<Arc<Event>>;

#[derive(Default)]
pub struct Events(Mutex<Vec<mpsc::UnboundedSender<Arc<Event>>>>);

impl Events {
    pub fn subscribe(&self) -> Subscription {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.lock().push(sender);
        receiver
    }

    pub fn emit(&self, event: Event) {
        let event = Arc::new(event);
        self.0.lock().retain(|subscriber| subscriber.send(event.clone()).is_ok());
    }

    pub fn close(&self) {
        self.0.lock().clear();
    }
}
