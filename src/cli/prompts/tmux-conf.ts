/** The keys are free in a stock tmux. Loading it twice changes nothing. */
export const TMUX_CONF = `# sandmux: add this to your tmux configuration.

# Prefix S goes back to the dashboard.
bind-key S run-shell -b 'sandmux >/dev/null'

# Prefix W goes to the session that has waited longest.
bind-key W run-shell -b 'sandmux next >/dev/null 2>&1 || tmux display-message "sandmux: no session to go to"'

# Prefix P shows the dashboard over the present window.
bind-key P display-popup -E -w 90% -h 90% -d '#{pane_current_path}' 'sandmux --popup'

# The status line counts the sessions that wait, work and are idle.
if-shell -F '#{m:*sandmux inbox*,#{status-right}}' '' {
  set-option -ag status-right ' #(sandmux inbox --summary)'
  set-option -g status-right-length 100
}
`;
