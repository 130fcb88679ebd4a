import type { Check, PluginFinding, Symptom } from '../api.js';
import type { BuiltInCheck, Context, Finding } from '../built-in.js';

/** A built-in check or a plugin's, as the engine runs it. */
export interface AnyCheck extends Partial<Omit<BuiltInCheck, 'id' | 'run' | 'explain'>> {
  id: string;
  title: string;
  /** The plugin that it comes from, as the settings name it. */
  plugin?: string;
  explain?: Check['explain'] | BuiltInCheck['explain'];
  symptoms?: Symptom[];
  run(context: Context): (PluginFinding | Finding)[] | Promise<(PluginFinding | Finding)[]>;
}
