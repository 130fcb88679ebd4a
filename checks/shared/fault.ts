import type { Finding } from '../../src/api.js';

/** A finding whose target the caller adds. */
export type Fault = Omit<Finding, 'target'>;
