/** The documented minimum for each machine: vCPUs, MiB of memory and GB of disk. */
export const MINIMUM_SIZES = {
  master: { cpus: 4, memory: 16384, disk: 100 },
  worker: { cpus: 2, memory: 8192, disk: 100 },
};
