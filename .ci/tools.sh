# Helpers for the scripts in install/. Each tool lands in $QA_ORCH_TOOLS/bin, where tests look for it.
export QA_ORCH_TOOLS=${QA_ORCH_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/qa-orch-tools}
mkdir -p "$QA_ORCH_TOOLS/bin"

# once NAME COMMAND...: runs the command unless this very command has already installed NAME.
once() {
  local stamp="$QA_ORCH_TOOLS/$1.installed"
  shift
  if [[ "$(cat "$stamp" 2>/dev/null)" != "$*" ]]; then
    "$@"
    echo "$*" >"$stamp"
  fi
}

# from_conda NAME SPEC...: installs conda-forge packages in $QA_ORCH_TOOLS/NAME.
from_conda() { once "$1" micromamba create --yes --quiet --prefix "$QA_ORCH_TOOLS/$1" --channel conda-forge "${@:2}"; }

# from_npm NAME SPEC...: installs npm packages in $QA_ORCH_TOOLS/NAME/node_modules.
from_npm() { once "$1" npm install --ignore-scripts --no-audit --no-fund --prefix "$QA_ORCH_TOOLS/$1" "${@:2}"; }

# from_go NAME PACKAGE@VERSION: builds a Go program into $QA_ORCH_TOOLS/bin.
from_go() { once "$1" env GOBIN="$QA_ORCH_TOOLS/bin" go install "$2"; }

# from_debian NAME PACKAGE...: installs Debian packages, unless the program NAME is on the PATH.
from_debian() { command -v "$1" >/dev/null || { apt-get update -qq && apt-get install -qq --yes "${@:2}"; }; }

# expose NAME PATH: makes the program at PATH the tool called NAME.
expose() { ln -sf "$2" "$QA_ORCH_TOOLS/bin/$1"; }
