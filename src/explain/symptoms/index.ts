// What failed installs log. Only `explain --log` loads it.
import { AGENT_SYMPTOMS } from './agent.js';
import { BOOT_SYMPTOMS } from './boot.js';
import { NODE_SYMPTOMS, OPERATOR_SYMPTOMS, SCHEDULING_SYMPTOMS } from './cluster.js';
import { CONFIG_SYMPTOMS } from './config.js';
import { NETWORK_SYMPTOMS, UNDERLYING_SYMPTOMS } from './network.js';
import { PLATFORM_SYMPTOMS } from './platforms.js';
import { PROXY_SYMPTOMS, PULL_SYMPTOMS } from './pulls.js';
import type { BuiltInSymptom } from './symptom.js';
import { PASSING_SYMPTOMS, VAGUE_SYMPTOMS } from './vague.js';
import { REFUSAL } from './words.js';

/** The first row that matches a message takes it, and an earlier row outranks a later one that is as likely. */
export const SYMPTOMS: BuiltInSymptom[] = [
  ...UNDERLYING_SYMPTOMS,
  ...PLATFORM_SYMPTOMS,
  ...CONFIG_SYMPTOMS,
  ...PROXY_SYMPTOMS,
  ...AGENT_SYMPTOMS,
  ...PULL_SYMPTOMS,
  ...BOOT_SYMPTOMS,
  ...NODE_SYMPTOMS,
  ...SCHEDULING_SYMPTOMS,
  ...NETWORK_SYMPTOMS,
  ...OPERATOR_SYMPTOMS,
  ...PASSING_SYMPTOMS,
  ...VAGUE_SYMPTOMS,
];

/** A line that shows a symptom has one of these. Most lines of a long log have none, and that is quick to see. */
export const TROUBLE =
  /err|fail|fatal|warn|unable|n't|\bno\b|not\b|invalid|denied|refus|reject|timed? ?out|unknown|unauth|unavail|unreach|unsupp|forbid|x509|tls:|HTTPS client|expired|missing|exceeded|insufficient|already|too |EOF|validation|initialize|CONNECT |PXE-|GET result|resolved|oom-|fdatasync|sync duration|Pending|Degraded|at revision|BackOff|DOWN,|exited|running for|attempt #|dial tcp|fault\b|FaultCode|require|must |still updating|emergency|out of memory|Traceback|duplicate|conflict|mismatch|multiple|Found initramfs|Expected the|registered node|threshold|to known|bundle written|waiting for the Kubernetes/i;

const NEXT_MESSAGE = new RegExp(String.raw`\\{1,8}n| ; |, (?=[\w.[\]]{1,120}: ${REFUSAL})`);

/** A line may hold an escaped text of many lines, or a list of validations or of refused fields. */
export function messagesIn(line: string): string[] {
  return (
    line
      .replace(/\\{1,7}"/g, '"')
      .split(NEXT_MESSAGE)
      // After the mirrors' errors comes the source's, which a disconnected site is bound to get.
      .map((message) => message.split(']): ', 1)[0] ?? '')
  );
}
