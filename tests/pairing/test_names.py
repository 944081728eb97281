"""Names that differ only by a notation's affixes are paired, and no others."""

import pytest

from contractlint.pairing.listing import declared_names
from contractlint.pairing.names import namesakes, stem
from contractlint.project.checkout import Project
from tests.support import write_files


@pytest.mark.parametrize(
    "name", ["ITicket", "TicketDto", "ticketSchema", "TICKETS", "api.Ticket", "V2Ticket"]
)
def test_affixes_are_dropped(name):
    assert stem(name) == "ticket"


def test_variants_are_not_namesakes():
    names = ["Ticket", "CreateTicket", "TicketResponse", "ticket_schema", "Schema", "Status", "Statuses"]
    assert namesakes(names, str) == {"ticket": ["Ticket", "ticket_schema"], "status": ["Status", "Statuses"]}


def test_a_file_lists_its_types_schemas_and_collections(tmp_path):
    files = {
        "a.ts": "export interface Pet {}\nconst pet = z.object({});\nconst KINDS = ['cat'];\n"
        "const feed = () => {};\nfunction walk() {}\nconst port = 80;",
        "api.yaml": "openapi: 3.1.0\npaths: {/a: {get: {}}}\ncomponents: {schemas: {Pet: {type: object}}}",
        "words.json": '{"definitions": {"pet": {}}}',
    }
    project = Project(str(write_files(tmp_path, files)))
    assert [declared_names(project, path) for path in files] == [["Pet", "pet", "KINDS"], ["Pet"], []]
