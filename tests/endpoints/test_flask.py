from textwrap import indent

import pytest

from tests.endpoints.python_servers import found_in, summary

HEAD = """
from functools import wraps
from http import HTTPStatus
from flask import Flask, abort, jsonify, make_response, request
from pydantic import BaseModel
import vendor

class Owner(BaseModel):
    age: int
class Song:
    def to_dict(self):
        return {"title": self.title}
def page():
    return request.args.get("page", 1, type=int)
def stamp(data):
    data["at"] = 0
def fail(message, status=400):
    return jsonify(error=message), status
def enveloped(view):
    @wraps(view)
    def wrapper(*args, **kwargs):
        return {"data": view(*args, **kwargs)}
    return wrapper
app = Flask(__name__)
"""

EXCHANGES = [
    ("page(); request.args['q']", "{page?, q} | {} | ?"),
    ("data = request.get_json() or {}\ndata['a'], data.get('b'), 'c' in data", "{} | {a, b?, c?} | ?"),
    ("if 'a' not in request.json or not request.json.get('b'):\n    return fail('no')", "{} | {b, a} | ?"),
    ("if 'a' in request.json:\n    return {'n': 1}\nrequest.json['b']", "{} | {b?, a?} | {n: 1}"),
    ("request.json.get(vendor.key)", "{} | ? | ?"),
    ("for event in request.json:\n    event['a']", "{} | ? | ?"),
    ("d = Song().to_dict()\nd['n'] = 1\nreturn d", "{} | {} | {title, n: 1}"),
    ("d = {'a': {}}\nd['a']['b'] = 1\nreturn d", "{} | {} | {a: {b: 1}}"),
    ("d = {'a': 1}\nstamp(d)\nreturn d", "{} | {} | {a: 1, ...}"),
    ("vendor.save(request.json); request.json['a']", "{} | {a, ...} | ?"),
    ("if request.json.get('a') is None:\n    abort(400)", "{} | {a} | ?"),
    ("def read(data: dict): return data.get('a')\nread(request.json or {})", "{} | {a?} | ?"),
    ("a = request.json.get('a') or request.json.get('b')\nif not a:\n    abort(400)", "{} | {a?, b?} | ?"),
    ("if not request.args.get('page', 1):\n    abort(400)", "{page?} | {} | ?"),
    ("request.form['a'], request.files.get('f')", "{} | form {a, f?} | ?"),
    ("Owner.model_validate(request.get_json())", "{} | {age: int} | ?"),
    ("Owner(**request.args.to_dict())", "{age: int} | {} | ?"),
    ("data = request.json\ndata['age'] = 1\nOwner(**data)", "{} | {age?: int} | ?"),
    (
        "if vendor.bad:\n    return {'e': 1}, HTTPStatus.CONFLICT\nreturn jsonify(a=1), 201",
        "{} | {} | {a: 1}",
    ),
    ("return make_response(jsonify([Song().to_dict()]), 200)", "{} | {} | [{title}]"),
    ("return [{'a': 1}, {'a': 1}]", "{} | {} | [{a: 1}]"),
    ("return 'a page'", "{} | {} | ?"),
]


@pytest.mark.parametrize(("body", "expected"), EXCHANGES)
def test_the_exchange_of_a_view(tmp_path, body, expected):
    endpoints, _ = found_in(
        tmp_path, {"api.py": f"{HEAD}@app.post('/a')\ndef view():\n{indent(body, '    ')}\n"}
    )
    assert summary(endpoints["POST /a"]) == expected


def test_each_method_of_one_view_has_its_own_branch_and_a_decorator_may_wrap_it(tmp_path):
    source = """
@app.route("/a", methods=["GET", "POST"])
def both():
    if request.method == "GET":
        return {"read": 1}
    return {"made": request.json.get("name")}

@app.get("/b")
@enveloped
def wrapped():
    return {"n": 1}
"""
    endpoints, _ = found_in(tmp_path, {"api.py": HEAD + source})
    assert {name: summary(endpoint) for name, endpoint in endpoints.items()} == {
        "GET /a": "{} | ? | {read: 1}",
        "POST /a": "{} | {name?} | {made}",
        "GET /b": "{} | {} | {data: {n: 1}}",
    }


def test_resources_and_namespaces(tmp_path):
    source = """
        import flask_restful, flask_restx
        from flask import Blueprint, Flask

        class Song(flask_restful.Resource):
            def put(self, key): ...

        songs = flask_restful.Api(prefix="/v1")
        songs.add_resource(Song, "/songs/<int:key>", "/tunes/<path:key>")

        blueprint = Blueprint("b", __name__, url_prefix="/v2")
        albums = flask_restx.Namespace("albums")
        flask_restx.Api(blueprint).add_namespace(albums)

        @albums.route("/")
        class Albums(flask_restx.Resource):
            def get(self): ...

        def create_app():
            app = Flask(__name__)
            songs.init_app(app)
            app.register_blueprint(blueprint)
    """
    endpoints, gaps = found_in(tmp_path, {"api.py": source})
    assert (sorted(endpoints), gaps) == (
        ["GET /v2/albums", "PUT /v1/songs/{key}", "PUT /v1/tunes/{*key}"],
        [],
    )
    assert all(endpoint.is_mounted for endpoint in endpoints.values())


def test_rows_of_an_orm_send_what_their_method_returns(tmp_path):
    source = """
@app.get("/all")
def every():
    return [song.to_dict() for song in Song.query.filter_by(old=False).all()]

@app.get("/one")
def one():
    return vendor.db.session.get(Song, 1).to_dict()
"""
    endpoints, _ = found_in(tmp_path, {"api.py": HEAD + source})
    assert [summary(endpoint) for endpoint in endpoints.values()] == [
        "{} | {} | [{title}]",
        "{} | {} | {title}",
    ]


def test_a_view_that_cannot_be_parsed_claims_nothing(tmp_path):
    source = "@app.post('/a')\ndef view():\n    return request.json['a'] +\n"
    endpoints, _ = found_in(tmp_path, {"api.py": HEAD + source})
    assert summary(endpoints["POST /a"]) == "{...} | ? | ?"


def test_parsers_and_models_of_restx(tmp_path):
    source = """
        from flask import Flask
        from flask_restx import Api, Resource, fields, marshal, reqparse
        api = Api(Flask(__name__))
        paged = reqparse.RequestParser()
        paged.add_argument("page", type=int, location="args")
        song = api.model("Song", {"title": fields.String(required=True), "plays": fields.Integer})
        album = api.inherit("Album", song, {"songs": fields.List(fields.Raw)})

        @api.route("/songs")
        class Songs(Resource):
            parser = paged.copy()
            parser.add_argument("order", required=True, choices=["new", "top"])

            @api.marshal_list_with(album, envelope="data")
            def get(self):
                return self.parser.parse_args()

            def post(self):
                return marshal(self.parser.parse_args(), {"id": fields.Integer})

            @api.expect(song, validate=True)
            def put(self): ...

            def patch(self):
                made_elsewhere().parse_args()
    """
    endpoints, _ = found_in(tmp_path, {"api.py": source})
    order = "'new'/'top'/null"
    assert [summary(endpoints[f"{method} /songs"]) for method in ("GET", "POST", "PUT", "PATCH")] == [
        f"{{page?, order: {order}}} | {{order?: {order}}} | "
        f"{{data: [{{title: string, plays: int, songs: [any]}}]}}",
        f"{{page?, order?: {order}}} | {{order: {order}}} | {{id: int}}/[{{id: int}}]",
        "{} | {title, plays?, ...} | ?",
        "{...} | ? | ?",
    ]


def test_schemas_of_marshmallow(tmp_path):
    source = """
        from flask import Flask, request
        from flask_smorest import Blueprint
        from marshmallow import Schema, fields, post_dump, validate
        from webargs.flaskparser import use_args
        app, blueprint = Flask(__name__), Blueprint("b", __name__)
        app.register_blueprint(blueprint)

        class Song(Schema):
            id = fields.Int(dump_only=True)
            title = fields.Str(required=True, data_key="name")
            mood = fields.Str(load_only=True, validate=validate.OneOf(["sad"]))

        class Album(Schema):
            songs = fields.Nested(Song, many=True, only=("id",))

        class Wrapped(Song):
            @post_dump
            def wrap(self, data): ...

        @app.post("/a")
        def by_hand():
            return Album().dump(Song().load(request.json))

        @blueprint.patch("/b")
        @blueprint.arguments(Song(partial=True))
        @blueprint.response(200, Song(many=True))
        def decorated(song): ...

        @app.get("/c")
        @use_args({"q": fields.Str(required=True)}, location="query")
        def hooked(args):
            return Wrapped().dump(args)
    """
    endpoints, _ = found_in(tmp_path, {"api.py": source})
    assert {name: summary(endpoint) for name, endpoint in endpoints.items()} == {
        "POST /a": "{} | {name: string, mood?: 'sad'} | {songs: [{id: int}]}",
        "PATCH /b": "{} | {name?: string, mood?: 'sad'} | [{id: int, name: string}]",
        "GET /c": "{q: string} | {} | ?",
    }
