# Completion for fish. Where plush offers nothing, fish offers files.
function __plush_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l offers (plush --complete $words[2..] "$typed" 2>/dev/null)
    set -q offers[1]; and printf '%s\n' $offers
end
complete -c plush -f -n '__plush_offers >/dev/null' -a '(__plush_offers)'
