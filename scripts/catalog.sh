#!/usr/bin/env bash
# Prints the C source of plush_catalog(). Arguments: the file of compiler flags, then the sources and templates.
set -euo pipefail
export LC_ALL=C

sources=() templates=()
for file in "$@"; do
    if [[ $file == *.yaml ]]; then templates+=("$file"); else sources+=("$file"); fi
done

# One "NAME FAMILY" a line.
nodes=$(grep -H '^PLUSH_NODE(' "${sources[@]}" |
    sed -nE 's|^nodes/([^/]+)/.*:PLUSH_NODE\((\w+)\).*|\2 \1|p' | sort || true)

echo '#include "plush/node.h"'
# One hidden mention of a symbol keeps it from being exported.
awk 'NF { print "extern __attribute__((visibility(\"hidden\"))) const PlushNodeType",
    "PLUSH_NODE_SYMBOL(" $1 ");" }' <<<"$nodes"
echo 'static const PlushCatalogNode nodes[] = {'
awk 'NF { printf "    {\"%s\", \"%s\", &PLUSH_NODE_SYMBOL(%s)},\n", $1, $2, $1 }' <<<"$nodes"
echo '    {0}};'
echo 'static const PlushCatalogTemplate templates[] = {'
for file in "${templates[@]}"; do
    echo "    {\"$(basename "$file" .yaml)\", \"\""
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/     "&\\n"/' "$file"
    echo '    },'
done
cat <<END
    {0}};
const PlushCatalog *plush_catalog(void)
{
    static const PlushCatalog catalog = {nodes, sizeof nodes / sizeof *nodes - 1, templates, ${#templates[@]},
                                         "$(cat "${sources[@]}" | sha1sum | cut -d' ' -f1)"};
    return &catalog;
}
END
