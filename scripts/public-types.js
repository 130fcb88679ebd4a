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

/** Gives the declarations, sorted by name, and the `export { ... }` line that says which of them may be imported. */
export function publicDeclarations() {
  const program = declarationProgram();
  const checker = program.getTypeChecker();
  const statements = new Map();

  function resolveAlias(symbol) {
    return symbol?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  }
  function include(symbol) {
    const target = resolveAlias(symbol);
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
  const specifiers = exports.map((symbol) => {
    const declaredName = resolveAlias(symbol).name;
    return declaredName === symbol.name ? symbol.name : `${declaredName} as ${symbol.name}`;
  });
  return {
    statements: [...statements.keys()].sort().map((name) => statements.get(name)),
    exportLine: `export { ${specifiers.sort().join(', ')} };`,
  };
}

export function printDeclaration(statement, options) {
  const modifiers = statement.modifiers?.filter(({ kind }) => kind !== ts.SyntaxKind.ExportKeyword);
  const node = ts.factory.replaceModifiers(statement, modifiers);
  return ts.createPrinter(options).printNode(ts.EmitHint.Unspecified, node, statement.parent);
}

/** The one file of types that is published. */
export function typesFile({ statements, exportLine }) {
  return `${[...statements.map((each) => printDeclaration(each)), exportLine].join('\n')}\n`;
}
