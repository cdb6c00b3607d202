//! Suggests the name that a misspelt name was meant to be.

/// The name among `known` that `misspelt` is most likely a typo of, if any is close enough.
pub fn closest_name<K: AsRef<str>>(misspelt: &str, known: impl IntoIterator<Item = K>) -> Option<K> {
    let length = misspelt.chars().count();
    let misspelt = misspelt.to_lowercase();
    let with_edit_distance = |name: K| {
        let lower = name.as_ref().to_lowercase();
        // Leaving the unit out, as in `leash` for `leash_m`, counts as one edit.
        let lacks_unit = lower.strip_prefix(&misspelt).is_some_and(|rest| rest.starts_with('_'));
        (if lacks_unit { 1 } else { strsim::osa_distance(&misspelt, &lower) }, name)
    };
    let best = known
        .into_iter()
        .take_while(|_| length <= 64)
        .map(with_edit_distance)
        .min_by_key(|(edits, _)| *edits);
    best.filter(|(edits, _)| *edits <= (length + 1) / 3).map(|(_, name)| name)
}

/// A "did you mean" suffix for a message about a name that is not among `known`. Empty if no name is close.
pub fn did_you_mean<K: AsRef<str>>(misspelt: &str, known: impl IntoIterator<Item = K>) -> String {
    closest_name(misspelt, known)
        .map(|name| format!("; did you mean `{}`?", name.as_ref()))
        .unwrap_or_default()
}
