/** A cause that the log of a failed install points to. */
export interface LogCause {
  /** Undefined for a cause that no check finds. */
  check?: string;
  /** `usual` when only the stage points to it. */
  likelihood: 'likely' | 'possible' | 'usual';
  cause: string;
  /** What the check needs before it can find the cause. */
  advice?: string;
  /** The line that points to the cause. */
  seen?: LogLine;
}

export interface LogLine {
  /** Undefined when one plain file was read. */
  file?: string;
  line: number;
  /** Only what the pattern matched, since the rest of the line may hold a secret. */
  text: string;
}

export interface Diagnosis {
  /** How far the install got, as a sentence. */
  stage?: string;
  isComplete: boolean;
  /** Most likely first. */
  logCauses: LogCause[];
}
