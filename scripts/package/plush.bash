# shellcheck shell=bash
# Completion for bash. Where plush offers nothing, bash offers files.
_plush() {
    local line=${COMP_LINE:0:COMP_POINT} words
    # COMP_WORDS would cut `--set a=b` and `plush:graphs` apart.
    # shellcheck disable=SC2162 # A backslash keeps a space in its word.
    read -a words <<<"$line"
    [[ $line == *[^\\][[:space:]] ]] && words+=('')
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null | cut -f1)
    # bash puts an offer on the line as it is, and a node's name may hold a semicolon.
    ((${#COMPREPLY[@]} == 0)) || mapfile -t COMPREPLY < <(printf '%q\n' "${COMPREPLY[@]}")
}
complete -o default -F _plush plush
