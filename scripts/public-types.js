// The package's types: the exports of src/index.ts and all that they refer to, whichever file holds it.
import { resolve } from 'node:path';
import ts from 'typescript';

const ENTRY = resolve('src/index.ts');

/** A program in which each source file is reduced to its declarations. */
function declarationProgram() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, resolve('.'));
  const emitting = { ...options, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const source = ts.createProgram([ENTRY], emitting);
  const host = ts.createCompilerHost(options, true);
  host.readFile = (path) => {
    const file = source.getSourceFile(path);
    if (!file) return ts.sys.readFile(path);
    let declarations = '';
    source.emit(file, (_path, text) => (declarations = text));
    return declarations;
  };
  return ts.createProgram([ENTRY], { ...options, noLib: true, types: [] }, host);
}

/** Sorted by name. What the entry does not export stays private, although the exports need it. */
export function publicDeclarations() {
  const program = declarationProgram();
  const checker = program.getTypeChecker();
  const statements = new Map();

  function include(symbol) {
    const target = symbol?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    for (const declaration of target?.declarations ?? []) {
      const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
      if (!statement.parent || !ts.isSourceFile(statement.parent)) continue;
      if (statements.get(target.name) === statement) continue;
      if (statements.has(target.name)) throw new Error(`Two public declarations are named ${target.name}.`);
      statements.set(target.name, statement);
      follow(statement);
    }
  }
  function follow(node) {
    if (ts.isIdentifier(node)) include(checker.getSymbolAtLocation(node));
    ts.forEachChild(node, follow);
  }

  const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(ENTRY)));
  exports.forEach(include);
  return [...statements.keys()].sort().map((name) => ({
    statement: statements.get(name),
    isExported: exports.some((each) => each.name === name),
  }));
}

function print({ statement, isExported }, removeComments) {
  const others = (statement.modifiers ?? []).filter(({ kind }) => kind !== ts.SyntaxKind.ExportKeyword);
  const exported = isExported ? [ts.factory.createModifier(ts.SyntaxKind.ExportKeyword)] : [];
  const node = ts.factory.replaceModifiers(statement, [...exported, ...others]);
  return ts.createPrinter({ removeComments }).printNode(ts.EmitHint.Unspecified, node, statement.parent);
}

/** The one file of types that is published. Without `export {}`, everything in it would be exported. */
export function typesFile(declarations) {
  return `${declarations.map((each) => print(each, false)).join('\n')}\nexport {};\n`;
}

export const SNAPSHOT_PATH = 'test/public-api.txt';
const LONGEST_LINE = 300;

/** Without comments, and each on one line unless its differences would be hard to see there. */
export function snapshot(declarations) {
  const lines = declarations.map((each) => {
    const text = print(each, true);
    const line = text.replace(/\s+/g, ' ');
    return line.length > LONGEST_LINE ? text : line;
  });
  return `${lines.join('\n')}\n`;
}
