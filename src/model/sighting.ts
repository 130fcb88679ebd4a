/** A known symptom in the log of a failed install. */
export interface Sighting {
  /** Undefined for a fault that no check sees. */
  check?: string;
  likelihood: 'beyond' | 'likely' | 'possible';
  cause: string;
  line: number;
  /** Only what the pattern matched, since the rest of the line may hold a secret. */
  text: string;
}
