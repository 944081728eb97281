// The imports that the TypeScript compiler's parser sees in one file, as [specifier, line, kind].
const ts = require("typescript");

const isLiteral = (node) => node !== undefined && ts.isStringLiteralLike(node);

function isDeferred(node) {
  for (let above = node.parent; above; above = above.parent) {
    if (ts.isPropertyDeclaration(above) && !ts.hasStaticModifier(above)) return true;
    if (!ts.isFunctionLike(above)) continue;
    let callee = above;
    const isCallOrApply = (n) => ts.isPropertyAccessExpression(n) && ["call", "apply"].includes(n.name.text);
    while (ts.isParenthesizedExpression(callee.parent) || isCallOrApply(callee.parent)) callee = callee.parent;
    if (!ts.isCallExpression(callee.parent) || callee.parent.expression !== callee) return true;
  }
  return false;
}

// The statements that are left once the file is compiled on its own.
function survivors(fileName, text) {
  const kept = new Set();
  const note = () => (file) => {
    for (const statement of file.statements) {
      if (!ts.isNotEmittedStatement(statement)) kept.add(ts.getOriginalNode(statement).pos);
    }
    return file;
  };
  const compilerOptions = { module: "preserve", target: "esnext", jsx: "preserve" };
  ts.transpileModule(text, { fileName: `file.${fileName.endsWith("x") ? "tsx" : "ts"}`, compilerOptions, transformers: { after: [note] } });
  return kept;
}

module.exports = function importsOf(fileName, text) {
  const file = ts.createSourceFile(fileName, text, ts.ScriptTarget.Latest, true);
  const kept = /\.[cm]?tsx?$/.test(fileName) && !file.isDeclarationFile ? survivors(fileName, text) : null;
  const imports = [];
  const add = (literal, at, kind) => {
    const line = text.slice(0, at).split(/\r\n?|\n/).length;
    imports.push([literal.text, line, file.isDeclarationFile ? "type" : kind]);
  };
  const visit = (node) => {
    const stated = () => (kept && !kept.has(node.pos) ? "type" : "load");
    if ((ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) && isLiteral(node.moduleSpecifier)) {
      add(node.moduleSpecifier, node.getStart(), stated());
    } else if (ts.isImportEqualsDeclaration(node) && isLiteral(node.moduleReference.expression)) {
      add(node.moduleReference.expression, node.moduleReference.getStart(), stated());
    } else if (ts.isImportTypeNode(node) && isLiteral(node.argument.literal)) {
      add(node.argument.literal, text.indexOf("import", node.getStart()), "type");
    } else if (ts.isCallExpression(node) && isLiteral(node.arguments[0])) {
      const callee = node.expression.getText();
      if (callee === "import" || callee === "require.resolve") add(node.arguments[0], node.getStart(), "lazy");
      if (callee === "require" || callee === "module.require") {
        add(node.arguments[0], node.getStart(), isDeferred(node) ? "lazy" : "load");
      }
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return { imports, errors: file.parseDiagnostics.length };
};
