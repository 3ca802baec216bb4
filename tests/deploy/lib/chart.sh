# shellcheck shell=bash
# Each file in modes/ holds the values for one way of installing the chart.

chart=deploy/helm/intel-oa-exporter

modes() {
  basename --suffix .yaml tests/deploy/modes/*.yaml
}

# render MODE [HELM_ARGUMENT...]
render() {
  helm template test "$chart" --values "tests/deploy/modes/$1.yaml" "${@:2}"
}

# rendered MODE KIND JQ_FILTER
rendered() {
  local objects=${work:?}/$1.json
  [[ -s $objects ]] || render "$1" | yq . >"$objects"
  jq -cr "select(.kind == \"$2\") | $3" "$objects"
}
