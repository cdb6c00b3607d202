pub mod content;
pub mod edge;
pub mod model;
pub mod nav;
pub mod protocol;
pub mod store;
pub mod view;
pub mod zone;
