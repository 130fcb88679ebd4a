import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface TextOptions {
  colour: boolean;
  /** Without one, lines are left whole, which suits logs and grep. */
  width?: number;
}

export interface Pen {
  paint(style: Style, text: string): string;
  wrap(text: string, firstIndent: string, indent?: string): string;
}

export function createPen({ colour, width = Infinity }: TextOptions): Pen {
  return {
    paint: (style, text) => (colour ? styleText(style, text, { validateStream: false }) : text),
    wrap(text, firstIndent, indent = firstIndent) {
      const [first = '', ...words] = text.split(' ');
      const lines: string[] = [];
      let line = firstIndent + first;
      for (const word of words) {
        if (line.length + 1 + word.length <= width) line += ` ${word}`;
        else {
          lines.push(line);
          line = indent + word;
        }
      }
      return [...lines, line].join('\n');
    },
  };
}
