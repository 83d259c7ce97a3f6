export type Shell = 'bash' | 'zsh' | 'fish';

/**
 * Each script hands the words so far to `sandmux __complete`, so it never goes stale. The answer's first line is
 * `words`, `files`, `folders` or `programs`, and each further line a candidate, a tab and its description.
 */
export const COMPLETION_SCRIPTS: Record<Shell, string> = {
  bash: `_sandmux() {
  local current=\${COMP_WORDS[COMP_CWORD]} words=() word kind
  # Bash makes a word of the = in --profile=NAME.
  [[ $current == = ]] && current=
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r word _; do
      printf -v word %q "$word"
      COMPREPLY+=("$word")
    done
  } < <(sandmux __complete -- "\${words[@]}" "$current" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
      if ((\${#COMPREPLY[@]} == 0)); then
        while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -c -- "$current")
      fi
      ;;
  esac
}
complete -F _sandmux sandmux
`,

  zsh: `#compdef sandmux
_sandmux() {
  local -a answer candidates
  local line
  answer=("\${(@f)$(sandmux __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  for line in "\${(@)answer[2,-1]}"; do
    candidates+=("\${\${\${line//\\\\/\\\\\\\\}//:/\\\\:}/$'\\t'/:}")
  done
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    programs) _describe agent candidates || _command_names -e ;;
    *) _describe sandmux candidates ;;
  esac
}
# From fpath this file is itself the function's body.
if [[ $funcstack[1] == _sandmux ]]; then _sandmux "$@"; else compdef _sandmux sandmux; fi
`,

  fish: `function __sandmux_complete
    set -l current (commandline -ct)
    set -l answer (sandmux __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
    string join \\n -- $answer[2..]
    switch "$answer[1]"
        case files
            __fish_complete_path "$current"
        case folders
            __fish_complete_directories "$current"
        case programs
            set -q answer[2]; or __fish_complete_command
    end
end
complete -c sandmux -f -a '(__sandmux_complete)'
`,
};
