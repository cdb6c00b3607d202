use super::*;

const NPCS_TOML: &str = r#"npcs = [
    { id = "7", name = "Rät, \"the\" Grey", temper = "aggressive", radius_m = 0.25, resources = { hp = 1200 } },
    { id = "hen" },
]"#;

fn load_npc_templates(name: &str, bytes: &[u8]) -> Vec<crate::model::NpcTemplate> {
    let files = [
        ("world.toml", BASE_WORLD_TOML.as_bytes()),
        ("field.map", FIELD_MAP.as_bytes()),
        ("classes.toml", CLASSES_TOML.as_bytes()),
        (name, bytes),
    ];
    let content = Content::from_bytes(&files, None).unwrap_or_else(|error| panic!("{error}"));
    content.world.npc_templates.into_values().collect()
}

#[test]
fn a_table_gives_the_same_world_however_it_was_saved() {
    let clean =
        "id,name,temper,radius_m,resources.hp\n7,\"Rät, \"\"the\"\" Grey\",aggressive,0.25,1200\nhen,,,,\n";
    let german = "Monsters;;\r\n\r\n Resources.HP ;Notes;ID;Radius M;Name;Temper\r\n;;;\r\n\
                  1.200;x;7;0,25;\"Rät, \"\"the\"\" Grey\";Aggressive\r\n;;hen\r\n";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 7] = [
        clean.into(),
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r").replace("1200", "1200.0").into(),
        format!("sep=;\n{german}").into(),
        german.into(),
        utf16(clean),
        utf16(&german.replace(';', "\t")),
    ];
    for form in forms {
        assert_eq!(
            load_npc_templates("npcs.csv", &form),
            load_npc_templates("npcs.toml", NPCS_TOML.as_bytes()),
            "{}",
            form.escape_ascii()
        );
    }
}

#[test]
fn items_loot_and_spawns_are_read_from_their_columns() {
    let items = "id,was,stack,slot,primary.kind,primary.cost.mp,primary.magical,use.restores.hp\n\
                 wand,rod | stick,,head,Melee,3,TRUE,\ntea,,9,,,,,5";
    let loot = "id,item,percent,count\nrat,tea,100%,2\ncat,tea,,\nrat,wand,,";
    let files = [
        ("items.csv", items),
        ("loot.csv", loot),
        ("npcs.csv", "id,loot\nrat,rat"),
        ("spawns.csv", "z,x,id,npc,map\n0.5,3.5,a,rat,field"),
    ];
    let Content { world, spawn_catalog, .. } = load_base_world("", &files).unwrap();
    let ability = world.item_catalog.items["wand"].buttons[0].as_ref().unwrap();
    assert_eq!((ability.cost["mp"], ability.is_magical, &*world.renames.items["stick"]), (3, true, "wand"));
    assert_eq!(world.item_catalog.items["tea"].consumable.as_ref().unwrap().restores["hp"], 5);
    assert_eq!(
        crate::rules::roll_loot(&world.item_catalog.loot["rat"], &mut fastrand::Rng::with_seed(0)),
        [("tea".into(), 2), ("wand".into(), 1)]
    );
    assert_eq!(spawn_catalog.spawns[0].position, Vec3::new(3.5, 0.0, 0.5));
}

#[test]
fn what_is_ambiguous_or_wrong_in_a_table_is_named() {
    for (text, start) in [
        (
            "id;experience\nrat;1,200",
            "npcs.csv:2: `experience` is \"1,200\"; its mark could be decimal or for thousands",
        ),
        ("id,radius_m\r\n\r\nrat,0,5", "npcs.csv:3: found \"5\" after the header's 2 columns"),
        ("id,level\nrat,1.5", "npcs.csv:2: `level`: found floating point `1.5`; it must be a whole number"),
        ("id,level\nrat,#REF!", "npcs.csv:2: `level` is \"#REF!\"; it must be a number"),
        ("id,name\nrat,\"Rat\nhen,Hen\n", "npcs.csv:2: a quote in this row is never closed"),
        (
            "id,name\nrat,\"Rat\nhen,Hen\"\ncat,Cat",
            "npcs.csv:2: a quote in this row is closed only in a later row",
        ),
        ("id,Name,name \nrat,a,b", "npcs.csv:1: two columns are named `name`"),
        ("rat,1\nhen,2", "npcs.csv:1: none of the first rows names a column `id`"),
        ("id,name\n,Rat", "npcs.csv:2: `id` is missing"),
        ("i\0d\0", "npcs.csv: cannot be read: it is not text, or is UTF-16 with no byte order mark"),
    ] {
        let found = load_errors("", &[("npcs.csv", text)]);
        assert!(found.len() == 1 && found[0].starts_with(start), "{text:?}: {found:?}");
    }
}

#[test]
fn a_column_with_values_and_no_meaning_is_an_error() {
    for (file, text, expected) in [
        (
            "loot.csv",
            "id,item,precent\nrat,gem,0.1",
            "loot.csv:1: unknown column `precent`; did you mean `percent`?",
        ),
        ("loot.csv", "id,item,,count\nrat,gem,0.1,1", "loot.csv:1: column 3 has no name, and holds \"0.1\""),
        ("loot.csv", "id,item,\nrat,gem,\nhen,gem,0.1", "loot.csv:1: column 3 has no name"),
        (
            "loot.csv",
            "id,item,chance\nrat,gem,0.1",
            "loot.csv:1: unknown column `chance`; it must be one of id,",
        ),
        (
            "npcs.csv",
            "id,notebook\nrat,1",
            "npcs.csv:1: unknown column `notebook`; name a stat `stats.notebook`",
        ),
    ] {
        let found = load_errors("", &[("items.csv", "id\ngem"), (file, text)]);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{text:?}: {found:?}");
    }
}

#[test]
fn columns_of_notes_and_empty_columns_change_nothing() {
    let noted = "id;Notes;experience;Comment;#why;Designer's note (2);notes;;levl\nrat;a;1.200;b;2.5;d;e;;\nhen;;0,0;;;;;;";
    assert_eq!(
        load_npc_templates("npcs.csv", noted.as_bytes()),
        load_npc_templates("npcs.csv", b"id,experience\nrat,1200\nhen,0")
    );
}

#[test]
fn text_in_another_encoding_is_refused_with_its_line_in_every_kind_of_file() {
    let world = format!("{BASE_WORLD_TOML}[[maps]]\nid = 'b'\ntiled = 'b.tmx'");
    let map = tiled::map_6x3("");
    let valid_files =
        [("world.toml", &*world), ("field.map", FIELD_MAP), ("classes.toml", CLASSES_TOML), ("b.tmx", &*map)];
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1251, "id,name\r\nsword,Меч"),
        (encoding_rs::SHIFT_JIS, "id,name\nsword,鉄の剣"),
        (encoding_rs::WINDOWS_1252, "id,name\rsword,Épée"),
    ] {
        let bytes = encoding.encode(text).0;
        for name in ["items.csv", "items.toml", "field.map", "b.tmx", "scripts/a.luau"] {
            let mut files = Vec::from(valid_files.map(|(name, text)| (name, text.as_bytes())));
            files.push((name, &bytes));
            let error = Content::from_bytes(&files, None).unwrap_err().to_string();
            let expected =
                format!("{name}: cannot be read: line 2 is not valid UTF-8; save the file as UTF-8");
            assert!(error.contains(&expected), "{error}");
        }
    }
}
