"""How much work the evaluator does, counted in steps and files."""

from contractlint.evaluate.validators import StepBudget
from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project


def declared(folder, files, reference, steps=None):
    for name, text in files.items():
        (folder / name).write_text(text)
    project = Project(str(folder))
    if steps:
        project.service(StepBudget).steps = steps
    return project, read(project, reference).declaration


def test_a_default_is_traced_without_reading_files_that_never_see_the_field(tmp_path):
    handler = """
        import { findModel } from "./models.ts";
        import { isCached } from "./cache.ts";
        export function handle(request) {
          const model = findModel(request.model);
          if (isCached(request)) console.log(model);
        }
    """
    files = {
        "a.ts": handler,
        "models.ts": "export const findModel = (name) => name;",
        "cache.ts": "export const isCached = (request) => request.cache !== false;",
    }
    project, declaration = declared(tmp_path, files, Reference("a.ts", "handle", "default"))
    uses = declaration.applier.uses(("cache",), True, [False])
    assert {use.outcome for use in uses} == {"agrees"}
    assert "models.ts" not in project.sources


def test_all_probes_share_one_budget(tmp_path):
    files = {"a.ts": "export const isSmall = (n: any): boolean => n < 10;"}
    _, declaration = declared(tmp_path, files, Reference("a.ts", "isSmall"), steps=200)
    outcomes = [declaration.reads.validator.judge((), number).outcome for number in range(100)]
    assert outcomes[:5] == ["accepted"] * 5
    assert outcomes[50:] == ["undecided"] * 50


def test_tests_of_other_fields_are_not_run_again_for_each_probe(tmp_path):
    others = " && ".join(f'(x.f{n} === undefined || typeof x.f{n} === "string")' for n in range(30))
    files = {"a.ts": f"export const isValid = (x: any): boolean => {others} && x.n < 10;"}
    _, declaration = declared(tmp_path, files, Reference("a.ts", "isValid"), steps=6_000)
    outcomes = [declaration.reads.validator.judge(("n",), number).outcome for number in range(100)]
    assert outcomes == ["accepted"] * 10 + ["refused"] * 90


def test_a_number_that_grows_without_end_is_given_up(tmp_path):
    files = {"a.py": "def is_valid(x) -> bool:\n    n = 3\n    while True:\n        n = n * n\n"}
    _, declaration = declared(tmp_path, files, Reference("a.py", "is_valid"), steps=2_000)
    assert declaration.reads.validator.judge((), 1).outcome == "undecided"


def test_a_long_chain_of_constants_needs_no_deep_stack(tmp_path):
    links = "".join(f"const C{n} = [...C{n - 1}, {n}];\n" for n in range(1, 200))
    _, declaration = declared(tmp_path, {"a.ts": "const C0 = [0];\n" + links}, Reference("a.ts", "C199"))
    assert sorted(member.value for member in declaration.reads.members) == list(range(200))


def test_a_long_cycle_of_constants_ends(tmp_path):
    links = "".join(f"const C{n} = [...C{(n + 1) % 30}];\n" for n in range(30))
    _, declaration = declared(tmp_path, {"a.ts": links}, Reference("a.ts", "C0"))
    assert "Unknown" in {type(member).__name__ for member in declaration.reads.members}
