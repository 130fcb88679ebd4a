/** A place in one of the user's files. */
export interface Location {
  file: string;
  /** Absent when the file has no useful lines, as with the installer's state file. */
  line?: number;
  /** Such as `platform.vsphere.apiVIPs[0]`, in the installer's spelling. */
  path: string;
}
