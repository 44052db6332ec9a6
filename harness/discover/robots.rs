//! The `Agentmap` lines of a robots.txt (ruling A27).

/// The value of each `Agentmap` line, in any case and any group.
pub fn agentmaps(robots: &str) -> Vec<&str> {
    let lines = robots.trim_start_matches('\u{feff}').split(['\r', '\n']);
    let fields = lines.filter_map(|line| line.split('#').next()?.split_once(':'));
    let ours = fields.filter(|(name, _)| name.trim().eq_ignore_ascii_case("agentmap"));
    let values = ours.map(|(_, value)| value.trim());
    values.filter(|value| !value.is_empty()).collect()
}
