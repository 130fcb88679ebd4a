const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** XML or HTML that is safe as it stands. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

function serialise(content: Content): string {
  if (Array.isArray(content)) return content.map(serialise).join('');
  if (content instanceof Markup) return content.text;
  return content === false || content === undefined
    ? ''
    : String(content).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');
}

/** A template in which every value is escaped, unless it is itself markup. */
export function markup(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(strings.map((string, index) => string + serialise(values[index])).join(''));
}
