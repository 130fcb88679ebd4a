// Log patterns that several checks can explain.
export const LOGIN_OPERATORS_STUCK =
  /still updating:.{0,200}\b(authentication|console)\b|operators? .{0,100}\b(authentication|console)\b.{0,100}not available/i;
export const NO_WORKERS =
  /no admitted ingress for route|still updating:.{0,200}\bingress\b.{0,100}\bmonitoring\b/;
export const NO_API = /waiting for (the )?Kubernetes API/i;
export const RENDERED_CONFIG_LOST =
  /rendered-(master|worker)-\w+\\?" not found|pool master has not progressed to latest configuration/;
export const SERVICE_NETWORK_DARK = /dial tcp 172\.30\.0\.1:443: i\/o timeout|MachineConfigControllerFailed/;
