// Writes and reads the XML of the vSphere SOAP API.
import { XMLParser } from 'fast-xml-parser';

/** A parsed element: text, or children by local name, with attributes under `@name` and text under `#text`. */
export type Xml = string | { [name: string]: Xml | Xml[] | undefined };

export interface ManagedObjectReference {
  type: string;
  id: string;
}

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

// The parser expands no entities, so that a document cannot define its own. `text` decodes the standard ones.
const parser = new XMLParser({
  removeNSPrefix: true,
  ignoreAttributes: (name) => name !== 'type',
  attributeNamePrefix: '@',
  parseTagValue: false,
  processEntities: false,
});

export function children(parent: Xml | undefined, name: string): Xml[] {
  return typeof parent === 'object' && Object.hasOwn(parent, name) ? [parent[name] ?? []].flat() : [];
}

export function childElement(parent: Xml | undefined, ...path: string[]): Xml | undefined {
  return path.reduce((element, name) => children(element, name)[0], parent);
}

function decodeEntity(entity: string, name: string): string {
  if (Object.hasOwn(ENTITIES, name)) return ENTITIES[name] ?? entity;
  // Number() reads both `065` and `0x41`.
  const codePoint = Number(name.replace('#', '0'));
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : entity;
}

/** The text of the element at this path, or an empty string. */
export function text(parent: Xml | undefined, ...path: string[]): string {
  const element = childElement(parent, ...path);
  const raw = typeof element === 'object' ? childElement(element, '#text') : element;
  return typeof raw === 'string' ? raw.replace(/&(#x?[0-9a-f]{1,6}|[a-z]+);/gi, decodeEntity) : '';
}

export function referenceIn(element: Xml | undefined): ManagedObjectReference {
  return { type: text(element, '@type'), id: text(element) };
}

function escape(value: string): string {
  return value.replace(/[<>&"'\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function element(name: string, value: string | ManagedObjectReference): string {
  return typeof value === 'string'
    ? `<${name}>${escape(value)}</${name}>`
    : `<${name} type="${escape(value.type)}">${escape(value.id)}</${name}>`;
}

export function envelope(method: string, target: ManagedObjectReference, args: string): string {
  return (
    '<?xml version="1.0" encoding="UTF-8"?>' +
    '<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">' +
    `<Body><${method} xmlns="urn:vim25">${element('_this', target)}${args}</${method}></Body></Envelope>`
  );
}

/** The SOAP body, or undefined when the text is not a SOAP envelope. */
export function parseBody(xml: string): Xml | undefined {
  if (xml.includes('<!DOCTYPE')) return undefined;
  try {
    // With prefixes removed, `xsi:type` would overwrite the `type` of a reference.
    return childElement(
      parser.parse(xml.replace(/ [\w-]{1,40}:type="[\w:]{0,100}"/g, '')) as Xml,
      'Envelope',
      'Body',
    );
  } catch {
    return undefined;
  }
}
