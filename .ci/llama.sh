#!/usr/bin/env bash
# Installs llama.cpp's server and a tiny model in a folder, which FIELDSCORE_LLAMA then names to the tests: llama.sh DIR
set -euo pipefail

dir=$1
[ -x "$dir/bin/llama-server" ] || micromamba create --quiet --yes --prefix "$dir" --channel conda-forge 'llama.cpp=9222=cpu*' gguf=0.17.1
"$dir/bin/python" "$(dirname "$0")/tiny_model.py" "$dir/tiny.gguf"
