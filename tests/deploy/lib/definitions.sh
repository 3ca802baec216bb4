# shellcheck shell=bash
# Sources of metric definitions that need no download.

# A git repository with igt-gpu-tools' layout. Its files hold the built-in set under another name.
definitions_repository() {
  mkdir -p "$1"/lib/{i915/perf-configs,xe/oa-configs}
  sed 's/symbol_name="Core"/symbol_name="RenderBasic"/' perfcore/metrics/core.xml |
    tee "$1"/lib/{i915/perf-configs,xe/oa-configs}/oa-tglgt2.xml >/dev/null
  echo "A stand-in for Intel's licence." >"$1/COPYING"
  commit_all "$1"
}

# Intel's files if a copy lies beside the project, else the stand-in.
definitions_folder() {
  if [[ -d ../shared/metric-sets ]]; then
    cp -r --no-preserve=mode ../shared/metric-sets "$1"
  else
    echo "note   Intel's definitions are not at hand, so a stand-in is used"
    definitions_repository "$1"
  fi
}

# finds_definitions COMMAND...: the exporter that COMMAND starts knows a set that is not built in.
finds_definitions() {
  prints RenderBasic "$@" list sets --platform tglgt2
}
