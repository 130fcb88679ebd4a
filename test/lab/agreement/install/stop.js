/**
 * Ends the dry install. `seenOnlyByNode` names a cause that no look from the bastion could have shown.
 * `firmware` is that of the node that stopped, if it was booted in a VM.
 */
export class Stop extends Error {
  constructor(step, why, { seenOnlyByNode, firmware } = {}) {
    super(`stops at ${step}: ${why.trim().split('\n').at(-1).slice(-200)}`);
    Object.assign(this, { seenOnlyByNode, firmware });
  }
}
