"""Holds the reader of decorated classes to class-validator and class-transformer themselves."""

import json
import os
from random import Random

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.differential.node import needs_node, run_node
from tests.support import write_files

pytestmark = needs_node
SEEDS = int(os.environ.get("CONTRACTLINT_SEEDS", "300"))
UUID = "0b7e8f0c-5d3a-4c1e-9a2b-6f4d8e1c7a35"
STRINGS = ["", "a", "b", "AB", " a ", "abc", "abcdef", "12", "true", "{}", "a@example.com", "a@b", UUID]
STRINGS += ["example.com", "https://example.com/a", "2020-01-02", "2020-01-02T03:04:05Z", "192.0.2.1", "#fff"]
NUMBERS = [-1, 0, 1, 2, 2.5, 2.555, 3, 10, 11]
VALUES = [*STRINGS, *NUMBERS, True, False, None, [], ["a"], ["a", "a"], ["a", "abcdef", "b"], [1], [3, 11]]
VALUES += [{}, {"n": 1}, {"n": "a"}, {"n": 11}, [{"n": 1}], [{"n": 11}]]
# In each, `@` stands for the validation options. The first of each type enforces that type.
CHECKS = {
    "string": """IsString(@) MinLength(2,@) MaxLength(3,@) Length(1,3,@) IsNotEmpty(@) IsIn(["a","b"],@)
        IsEnum(Letter,@) Matches(/^a/i,@) Matches("^A","i",@) IsNotIn(["a"],@) Equals("a",@) NotEquals("a",@)
        Contains("b",@) NotContains("b",@) IsEmail({},@) IsUUID(undefined,@) IsUUID("4",@) IsUUID(1,@)
        IsUrl(undefined,@) IsDateString(undefined,@) IsNumberString(undefined,@) IsBooleanString(@) IsJSON(@)
        IsAlpha(undefined,@) IsAlphanumeric(undefined,@) IsLowercase(@) IsUppercase(@) IsIP(4,@) IsHexColor(@)
        IsFQDN(undefined,@) IsDefined(@) IsEmpty(@) Validate(NotB,@) Short(2,@) IsPort(@) IsSemVer(@)""",
    "number": """IsNumber({},@) IsInt(@) Min(1,@) Max(10,@) IsPositive(@) IsNegative(@) IsDivisibleBy(2,@)
        IsNumber({maxDecimalPlaces:1},@) IsIn([1,2],@) IsNotEmpty(@) NotEquals(0,@)""",
    "boolean": "IsBoolean(@) Equals(true,@) IsDefined(@)",
}
OF_ARRAYS = """ArrayNotEmpty() ArrayMinSize(2) ArrayMaxSize(2) ArrayUnique() ArrayContains(["a"])
    ArrayNotContains(["a"])"""
CONDITIONS = [
    "IsOptional()",
    "IsOptional()",
    "ValidateIf((_, value) => value !== undefined)",
    "ValidateIf((dto) => dto.f !== null)",
    "ValidateIf((dto) => dto.on)",
]
TRANSFORMS = {
    "string": 'Transform(({ value }) => (typeof value === "string" ? value.trim().toLowerCase() : value))',
    "number": "Type(() => Number)",
}
NAMES = {
    check.partition("(")[0]
    for checks in (*CHECKS.values(), OF_ARRAYS)
    for check in checks.split()
    if not check.startswith("Short")
}
HEADER = f"""
import {{ {", ".join(sorted(NAMES))}, IsArray, IsObject, IsOptional, ValidateIf, ValidateNested,
  ValidatorConstraint, registerDecorator }} from "class-validator";
import {{ Transform, Type }} from "class-transformer";
enum Letter {{ A = "a", B = "b" }}
@ValidatorConstraint() class NotB {{ validate(value: unknown) {{ return value !== "b"; }} }}
function Short(most: number, options?: object) {{
  return (target: object, propertyName: string) => {{
    const validator = {{ validate: (value: unknown) => typeof value === "string" && value.length <= most }};
    registerDecorator({{ target: target.constructor, propertyName, options, validator }});
  }};
}}
class Inner {{ @IsInt() @Max(10) n: number; }}
"""
RUN = """
    require("reflect-metadata");
    const ts = require("typescript");
    const { plainToInstance } = require("class-transformer");
    const { validateSync } = require("class-validator");
    const compilerOptions = { module: "commonjs", target: "es2020", experimentalDecorators: true };
    const classes = {};
    new Function("exports", "require", ts.transpileModule(input.code, { compilerOptions }).outputText)(
      classes, require);
    return input.names.map((name) => input.values.map((value) => {
      try { return !validateSync(plainToInstance(classes[name], value)).length; } catch { return false; }
    }));"""


def member(random, kind, is_array):
    """Its validators enforce its type, so that the library and the type agree on what it is."""
    if kind == "Inner":
        outside = ["IsArray()", "IsObject({ each: true })"] if is_array else ["IsObject()"]
        decorators = [*outside, "ValidateNested()", "Type(() => Inner)"]
    else:
        enforcing, *others = CHECKS[kind].split()
        chosen = [enforcing, *random.sample(others, random.randint(0, 2))]
        decorators = [check.replace("@", "{ each: true }" if is_array else "") for check in chosen]
        if is_array:
            decorators += ["IsArray()", *random.sample(OF_ARRAYS.split(), random.randint(0, 2))]
        elif kind in TRANSFORMS and random.random() < 0.2:
            decorators.append(TRANSFORMS[kind])
    decorators += random.sample(CONDITIONS, random.random() < 0.5)
    random.shuffle(decorators)
    written = " ".join(f"@{decorator}" for decorator in decorators)
    return f"{written} f{random.choice(['', '?'])}: {kind}{'[]' * is_array};"


def class_source(seed):
    random = Random(seed)
    kind = random.choice(["string", "string", "string", "number", "number", "boolean", "Inner"])
    is_array = random.random() < 0.25
    own = member(random, kind, is_array)
    if random.random() < 0.75:
        return f"export class C{seed} {{ on?: boolean; {own} }}"
    base = f"class B{seed} {{ on?: boolean; {member(random, kind, is_array)} }}"
    return f"{base}\nexport class C{seed} extends B{seed} {{ {random.choice([own, own, ''])} }}"


def is_about_the_type(source, value):
    """Where validation is switched off the library takes anything, but the declared type still holds."""
    return "dto.on" in source and not value.get("on") and "f" in value


def test_verdicts_are_those_of_the_library_or_undecided(tmp_path):
    sources = {f"C{seed}": class_source(seed) for seed in range(SEEDS)}
    code = "\n".join([HEADER, *sources.values()])
    values = [{}, {"on": True}, {"f": "abcdef"}, *({"on": True, "f": value} for value in VALUES)]
    outcomes = run_node(RUN, {"code": code, "names": list(sources), "values": values})
    project = Project(str(write_files(tmp_path, {"s.ts": code})))
    wrong, undecided = [], 0
    for (name, source), accepted in zip(sources.items(), outcomes, strict=True):
        shape = read(project, Reference("s.ts", name)).declaration.reads
        for value, real in zip(values, accepted, strict=True):
            verdict = judge(shape, value)
            undecided += verdict.outcome == "undecided"
            is_wrong = verdict.outcome == ("refused" if real else "accepted")
            if is_wrong and not is_about_the_type(source, value):
                wrong.append(f"{source} on {json.dumps(value)}: {verdict.outcome}")
                break
    assert not wrong, "\n".join(wrong)
    assert undecided < len(sources) * len(values) / 20
