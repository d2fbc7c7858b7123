#compdef plush
local -a offers
offers=(${(f)"$(${(Q)words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
offers=(${offers//:/\\:})
offers=(${offers/$'\t'/:})
if (($#offers)); then _describe plush offers; else _files; fi
