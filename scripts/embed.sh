#!/usr/bin/env bash
# Prints the C source of VIEW_ASSETS, which holds these files under their names.
set -euo pipefail

echo '#include "view/assets.h"'
entries=()
for file in "$@"; do
    label=view_asset_${#entries[@]}
    printf '__asm__(".pushsection .rodata\\n%s: .incbin \\"%s\\"\\n%s_end:\\n.popsection");\n' "$label" "$file" "$label"
    echo "extern const char ${label}[], ${label}_end[];"
    entries+=("{\"${file##*/}\", $label, ${label}_end},")
done
printf '%s\n' 'const Asset VIEW_ASSETS[] = {' "${entries[@]}" '{0}};'
