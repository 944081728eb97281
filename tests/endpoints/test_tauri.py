"""Tauri's commands, and their arguments."""

from contractlint.endpoints.model import Gap
from contractlint.endpoints.servers.tauri import find
from contractlint.project.checkout import Project
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from tests.support import write_files

FILES = {
    "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nnotes = { path = "../notes" }\n',
    "app/src/lib.rs": """use tauri::{command, AppHandle, State};
        #[command]
        fn open_file(app: AppHandle, db: State<'_, Db>, file_path: String, _read_only: Option<bool>) {}
        #[command(rename_all = "snake_case")] fn quit(exit_code: i32) {}
        #[command] fn forgotten() {}
        fn run() {
            tauri::Builder::default().invoke_handler(tauri::generate_handler![
                open_file,
                // forgotten,
                #[cfg(not(mobile))] quit,
                notes::latest,
            ]).run(tauri::generate_context!());
        }""",
    "notes/Cargo.toml": '[package]\nname = "notes"\n',
    "notes/src/lib.rs": """#[derive(Serialize)] pub struct Note { title: String }
        type Outcome<T> = Result<T, String>;
        #[tauri::command] pub async fn latest() -> Outcome<Option<Note>> { todo!() }
        pub fn init() -> Plugin {
            tauri::plugin::Builder::new("notes").invoke_handler(tauri::generate_handler![latest]).build()
        }""",
}


def found_in(root, files):
    paths = [path for path in files if path.endswith(".rs")]
    return list(find(Project(str(write_files(root, files))), paths, paths))


def test_only_registered_commands_are_endpoints(tmp_path):
    names = [(endpoint.method, endpoint.path) for endpoint in found_in(tmp_path, FILES)]
    assert names == [("INVOKE", name) for name in ("open_file", "quit", "latest", "plugin:notes|latest")]


def test_arguments_and_results(tmp_path):
    open_file, quit_, latest, _ = (endpoint.exchange for endpoint in found_in(tmp_path, FILES))
    optional = {name: field.optional for name, field in open_file.body.reads.fields.items()}
    assert optional == {"filePath": False, "readOnly": True}
    assert list(quit_.body.reads.fields) == ["exit_code"]
    result = normalize(latest.response.writes)
    assert (len(result.options), list(result.shapes(Object)[0].fields)) == (2, ["title"])


def test_a_list_inside_a_macro_is_a_gap(tmp_path):
    (gap,) = found_in(tmp_path, {"lib.rs": "macro_rules! all { () => { tauri::generate_handler![a] } }"})
    assert isinstance(gap, Gap)
