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

export class SoapFault extends Error {
  constructor(type, message) {
    super(message);
    this.type = type;
  }
}

export function escapeXml(text) {
  const entities = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;', "'": '&apos;' };
  return String(text).replace(/[<>&"']/g, (character) => entities[character]);
}

/** One element for each entry. */
export function elements(values) {
  return Object.entries(values)
    .map(([name, value]) => `<${name}>${escapeXml(value)}</${name}>`)
    .join('');
}

export function reference(name, { type, id }, attributes = '') {
  return `<${name} type="${type}"${attributes}>${id}</${name}>`;
}

export function parseCall(xml) {
  const [[method, args]] = Object.entries(parser.parse(xml).Envelope.Body);
  return { method, args };
}

function envelope(body) {
  return `<?xml version="1.0" encoding="UTF-8"?>\n<soapenv:Envelope ${NAMESPACES}>\n<soapenv:Body>\n${body}\n</soapenv:Body>\n</soapenv:Envelope>`;
}

export function replyEnvelope(method, content = '') {
  return envelope(`<${method}Response xmlns="urn:vim25">${content}</${method}Response>`);
}

export function faultEnvelope({ type, message }) {
  const summary = elements({ faultcode: 'ServerFaultCode', faultstring: message });
  const detail = `<detail><${type}Fault xmlns="urn:vim25" xsi:type="${type}"></${type}Fault></detail>`;
  return envelope(`<soapenv:Fault>${summary}${detail}</soapenv:Fault>`);
}
