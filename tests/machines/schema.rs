use rhomap::formats::machine::ReadOptions;
use serde_json::Value;

use crate::{load_with, repository};

/// The reader's complaint about an unknown key lists the keys that it knows.
#[test]
fn the_schema_has_exactly_the_readers_keys() {
    let schema: Value =
        serde_json::from_slice(&std::fs::read(repository("schemas/machine.schema.json")).unwrap()).unwrap();
    let tables = [
        ("", ""),
        ("/$defs/cost", "[cost]"),
        ("/$defs/nodes", "[[nodes]]"),
        ("/$defs/core", "[[nodes]]\n[[nodes.cores]]"),
        ("/$defs/device", "[[nodes]]\n[[nodes.nics]]"),
        ("/$defs/network", "[network]"),
        ("/$defs/dragonfly", "[network.dragonfly]"),
        ("/$defs/link", "[[network.links]]"),
        ("/$defs/uplink", "[[network.uplinks]]"),
    ];
    for (pointer, header) in tables {
        let error =
            load_with("m.toml", format!("{header}\nunknown = 1"), &ReadOptions::default()).unwrap_err().to_string();
        let mut known: Vec<&str> = error.split('`').skip(3).step_by(2).collect();
        let mut listed: Vec<&String> =
            schema.pointer(pointer).unwrap()["properties"].as_object().unwrap().keys().collect();
        known.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, known, "{header}");
    }
}
