// The compiler's side of typescript_outlines.py. It runs as the body of a function.
const ts = require("typescript");
const F = ts.TypeFlags;
const { options } = ts.convertCompilerOptionsFromJson({
  strict: true, target: "es2022", module: "esnext", moduleResolution: "bundler", types: [], noEmit: true,
  lib: ["es2022"], allowImportingTsExtensions: true, resolveJsonModule: true, skipLibCheck: true,
}, ".");
const program = ts.createProgram(input.files, options);
const checker = program.getTypeChecker();
const isAbsent = (type) => type.flags & (F.Undefined | F.Void);
const cases = (type) => (type.isUnion() ? type.types : [type]);
const outline = (type, depth) => cases(type).filter((t) => !isAbsent(t)).flatMap((t) => one(t, depth));
function one(type, depth) {
  if (checker.isTypeAssignableTo(type, checker.getNeverType())) return [];
  if (type.flags & (F.Any | F.Unknown)) return ["any"];
  if (type.flags & F.Null) return [{ is: null }];
  if (type.flags & F.BooleanLiteral) return [{ is: type.intrinsicName === "true" }];
  if (type.flags & (F.StringLiteral | F.NumberLiteral)) return [{ is: type.value }];
  if (type.flags & F.StringLike) return ["string"];
  if (type.flags & F.NumberLike) return ["number"];
  if (type.flags & (F.BigIntLike | F.ESSymbolLike)) return ["foreign"];
  const core = type.isIntersection() && type.types.find((t) => !(t.flags & F.Object) || checker.isArrayLikeType(t));
  if (core) return one(core, depth);
  const isBuiltIn = (type.symbol?.flags & ts.SymbolFlags.Interface) && !checker.isArrayType(type)
    && program.isSourceFileDefaultLibrary(type.symbol.declarations[0].getSourceFile());
  if (isBuiltIn || type.getCallSignatures().length || type.getConstructSignatures().length) return ["foreign"];
  if (!depth) return ["deep"];
  const inner = (part) => outline(part, depth - 1);
  if (checker.isTupleType(type)) {
    const items = checker.getTypeArguments(type).map(inner), fixed = type.target.fixedLength;
    return [{ tuple: items.slice(0, fixed), least: type.target.minLength, rest: items[fixed] ?? null }];
  }
  if (checker.isArrayLikeType(type)) return [{ array: inner(type.getNumberIndexType() ?? checker.getAnyType()) }];
  if (type.flags & F.NonPrimitive) return [{ fields: {}, extra: ["any"] }];
  const fields = {};
  for (const property of checker.getPropertiesOfType(type)) {
    const declaration = property.valueDeclaration;
    const isHidden = declaration && ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
    const isCode = declaration && ts.isClassLike(declaration.parent) && ts.isFunctionLike(declaration);
    if (isHidden || isCode || /^(__@|__#|#)/.test(property.escapedName)) continue;
    const value = checker.getTypeOfSymbol(property);
    const optional = Boolean(property.flags & ts.SymbolFlags.Optional) || cases(value).some(isAbsent);
    fields[property.name] = { optional, type: inner(value) };
  }
  const index = checker.getIndexInfosOfType(type)[0];
  return [{ fields, extra: index ? inner(index.type) : [] }];
}
return input.files.map((path) => {
  const file = program.getSourceFile(path), whole = checker.getSymbolAtLocation(file), types = {};
  const errors = input.check ? [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)] : [];
  for (const symbol of whole ? checker.getExportsOfModule(whole) : []) {
    if (symbol.flags & ts.SymbolFlags.Type) {
      types[symbol.name] = outline(checker.getDeclaredTypeOfSymbol(symbol), input.depth);
    }
  }
  return { types, errors: errors.map((error) => ({
    line: file.getLineAndCharacterOfPosition(error.start).line + 1,
    text: ts.flattenDiagnosticMessageText(error.messageText, " "),
  })) };
});
