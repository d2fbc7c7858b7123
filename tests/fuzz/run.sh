#!/usr/bin/env bash
# Runs the named fuzzers, or all, for FUZZ_SECONDS each. Each keeps its corpus, and any input that fails, under BUILD.
set -euo pipefail

seeds=$PWD/tests/fuzz/seeds
names=("$@")
if ((!$#)); then
    for file in tests/fuzz/*_fuzz.c; do names+=("$(basename "$file" _fuzz.c)"); done
fi

# Binary seeds are made from the text ones: by OpenUSD if it is here, since it writes much that plush does not.
convert() {
    local from=$1 to=$2
    if [[ $to == *.usdz ]]; then
        python3 -c 'import sys, zipfile as z; z.ZipFile(sys.argv[2], "w").write(sys.argv[1], "input.usd")' "$from" "$to"
    elif [[ $to == *.usdc ]] && command -v usdcat >/dev/null; then
        usdcat "$from" -o "$to"
    else
        printf 'plush: 1\nnodes: {a: {type: read, file: "%s"}, b: {type: write, in: a, file: "%s"}}\n' \
            "$from" "$to" >seed.yaml
        "$BUILD/plush" run seed.yaml --quiet --out .
    fi
}

status=0
for name in "${names[@]}"; do
    mkdir -p "$BUILD/fuzz/work/$name/corpus"
    cd "$BUILD/fuzz/work/$name"
    if [[ -d $seeds/$name ]]; then cp "$seeds/$name"/* corpus; fi
    case $name in
    usdc | usdz) for seed in "$seeds"/usda/*; do convert "$seed" "corpus/$(basename "$seed" .usda).$name"; done ;;
    usdskel) cp "$seeds/usda/skin.usda" corpus ;;
    ply) convert "$seeds/usda/skin.usda" corpus/skin.ply ;;
    gltf) convert "$seeds/gltf/all.gltf" corpus/all.glb ;;
    esac
    if "$BUILD/fuzz/tests/fuzz/${name}_fuzz" corpus -max_total_time="${FUZZ_SECONDS:-600}" -max_len=16384 -timeout=20 \
        -rss_limit_mb=2048 2>log; then
        echo "$name: $(tail -n 1 log)"
    else
        grep -v '^#[0-9]' log | tail -n 60
        echo "$name: FAILED, with the input in $PWD"
        status=1
    fi
done
exit $status
