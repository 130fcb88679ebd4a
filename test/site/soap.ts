// vSphere's SOAP dialect, from the server's side.
import { XMLParser } from 'fast-xml-parser';

const NAMESPACES = [
  'xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/"',
  'xmlns:xsd="http://www.w3.org/2001/XMLSchema"',
  'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"',
].join(' ');

const parser = new XMLParser({
  removeNSPrefix: true,
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
});

type Scalar = string | number | boolean;

export interface Reference {
  type: string;
  id: string;
}

export interface Call {
  method: string;
  args: unknown;
}

export class SoapFault extends Error {
  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

export function escapeXml(text: Scalar): string {
  const entities: Record<string, string> = {
    '<': '&lt;',
    '>': '&gt;',
    '&': '&amp;',
    '"': '&quot;',
    "'": '&apos;',
  };
  return String(text).replace(/[<>&"']/g, (character) => entities[character] ?? character);
}

/** One element for each entry. */
export function elements(values: Record<string, Scalar>): string {
  return Object.entries(values)
    .map(([name, value]) => `<${name}>${escapeXml(value)}</${name}>`)
    .join('');
}

export function reference(name: string, { type, id }: Reference, attributes = ''): string {
  return `<${name} type="${type}"${attributes}>${id}</${name}>`;
}

export function parseCall(xml: string): Call {
  const { Envelope } = parser.parse(xml) as { Envelope: { Body: Record<string, unknown> } };
  const [method = ''] = Object.keys(Envelope.Body);
  return { method, args: Envelope.Body[method] };
}

function envelope(body: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>\n<soapenv:Envelope ${NAMESPACES}>\n<soapenv:Body>\n${body}\n</soapenv:Body>\n</soapenv:Envelope>`;
}

export function replyEnvelope(method: string, content = ''): string {
  return envelope(`<${method}Response xmlns="urn:vim25">${content}</${method}Response>`);
}

export function faultEnvelope({ type, message }: SoapFault): string {
  const summary = elements({ faultcode: 'ServerFaultCode', faultstring: message });
  const detail = `<detail><${type}Fault xmlns="urn:vim25" xsi:type="${type}"></${type}Fault></detail>`;
  return envelope(`<soapenv:Fault>${summary}${detail}</soapenv:Fault>`);
}
