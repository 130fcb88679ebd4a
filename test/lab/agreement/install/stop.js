/** Ends the dry install. `seenOnlyByNode` says why no look from the bastion could have shown the cause. */
export class Stop extends Error {
  constructor(step, why, seenOnlyByNode) {
    super(`stops at ${step}: ${why.trim().split('\n').at(-1).slice(-200)}`);
    this.seenOnlyByNode = seenOnlyByNode;
  }
}
