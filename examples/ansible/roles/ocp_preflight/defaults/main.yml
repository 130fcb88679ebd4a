---
# The directory on the managed host that holds install-config.yaml.
ocp_preflight_dir: .
ocp_preflight_command: ocp-preflight
# Such as [--strict, --wait, 10m].
ocp_preflight_args: []
