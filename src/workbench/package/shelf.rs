//! The rules that were used last. A bot can load any number, so the rest are dropped.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::api::rules::Rules;
use crate::base::diagnostic::Error;
use crate::project::files::Memory;
use crate::project::load::Loader;
use crate::workbench::FileText;

const MOST_RULES: usize = 64;
/// Of the text that they were loaded from. The latest rules stay, however long theirs is.
const MOST_BYTES: usize = 4 << 20;

/// Sets, named as on the command line, and the files that they can be among.
#[derive(Deserialize)]
pub struct Sources {
    pub sets: Vec<PathBuf>,
    files: Vec<FileText>,
}

/// The one that was used longest ago comes first.
#[derive(Default)]
pub struct Shelf(VecDeque<Kept>);

struct Kept {
    id: u64,
    rules: Rules,
    bytes: usize,
}

impl Sources {
    pub fn memory(&self) -> Memory {
        let mut memory = Memory::default();
        for file in &self.files {
            memory.write(Path::new(&file.path), file.text.as_str());
        }
        memory
    }
}

impl Shelf {
    pub fn load(&mut self, id: u64, sources: &Sources) -> Result<(), Error> {
        let rules = Rules::load_with(Loader::new(&sources.memory()), &sources.sets)?;
        let bytes = sources.files.iter().map(|file| file.text.len()).sum();
        self.0.push_back(Kept { id, rules, bytes });

        while self.0.len() > 1 && self.is_too_full() {
            self.0.pop_front();
        }
        Ok(())
    }

    pub fn get(&mut self, id: u64) -> Option<&Rules> {
        let at = self.0.iter().rposition(|kept| kept.id == id)?;
        let kept = self.0.remove(at)?;
        self.0.push_back(kept);
        self.0.back().map(|kept| &kept.rules)
    }

    fn is_too_full(&self) -> bool {
        let bytes: usize = self.0.iter().map(|kept| kept.bytes).sum();
        self.0.len() > MOST_RULES || bytes > MOST_BYTES
    }
}
