export const FORMATS = ['text', 'json', 'junit', 'markdown', 'html'] as const;
export const PLAN_FORMATS = [
  'text',
  'markdown',
  'json',
  'csv',
  'bind',
  'dnsmasq',
  'haproxy',
  'ignition',
] as const;

export type Format = (typeof FORMATS)[number];
export type PlanFormat = (typeof PLAN_FORMATS)[number];
