"""A row in the table of languages is all that the rules on imports need."""

from contractlint.languages import table
from contractlint.languages.linker import Linker
from contractlint.languages.scans import Import, Scan
from contractlint.languages.targets import Target
from tests.support import findings_of


def scan_recipe(_, data):
    lines = enumerate(data.decode().splitlines(), 1)
    return Scan([Import(line.removeprefix("needs "), number) for number, line in lines])


class RecipeLinker(Linker):
    def resolve(self, importer, specifier):
        path = f"{specifier}.recipe"
        return Target("file" if self.project.is_file(path) else "missing", path)


def test_a_new_language_has_its_imports_followed(tmp_path, monkeypatch):
    parts = {"scanner": f"{__name__}:scan_recipe", "linker": f"{__name__}:RecipeLinker"}
    monkeypatch.setattr(
        table, "LANGUAGES", [*table.LANGUAGES, table.Language("recipe", (".recipe",), **parts)]
    )
    files = {
        "contractlint.yaml": "cycles: {loops: {}}\n"
        "boundaries: {vegan: {from: pie.recipe, deny: ./dairy, transitive: true}}",
        "pie.recipe": "needs dough",
        "dough.recipe": "needs dairy/butter\nneeds starter",
        "starter.recipe": "needs dough",
        "dairy/butter.recipe": "",
    }
    found = {finding.code: finding.subject for finding in findings_of(tmp_path, files)}
    assert found == {
        "forbidden-import": ("pie.recipe", "dough"),
        "import-cycle": ("dough.recipe", "starter.recipe"),
    }


def test_an_unknown_suffix_is_in_no_language():
    assert table.language_of("a.java") is None
