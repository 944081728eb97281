"""The scripts of pages: replies of jQuery and XMLHttpRequest, and the tags of templates."""

import pytest

from contractlint import check

SERVER = """
from flask import Flask, jsonify, request
app = Flask(__name__)
@app.route("/api/stats")
def stats():
    period = request.args.get("period")
    return jsonify({"total": 3, "unread": 2, "tags": [{"unread": 1}], "owners": {"ann": {"age": 3}}})
"""
URL = '"/api/stats?period=week"'
OPEN = f'var x = new XMLHttpRequest(); x.open("GET", {URL});'
SHOW = "function (d) { alert(d.total + d.KEY); }"
GONE = 'fetch("/api/gone");'


def checked(folder, script, markup="", name="page.html"):
    (folder / "contractlint.yaml").write_text("calls:\n  c: {}\n")
    (folder / "app.py").write_text(SERVER)
    (folder / name).write_text(f"<p>é</p>{markup}\n<script>\n{script}\n</script>\n", encoding="utf-8")
    return check(str(folder))


def codes(report):
    return [finding.code for finding in report.findings]


@pytest.mark.parametrize(
    "script",
    [
        f"$.getJSON({URL}, {SHOW});",
        f"$.get({URL}, {{}}, {SHOW}, 'json');",
        f"$.get({URL}, null, {SHOW});",
        f"jQuery.getJSON({URL}, {SHOW});",
        f"$.get({URL}).fail(function (e) {{ alert(e.statusText); }}).done({SHOW});",
        f"$.ajax({{url: {URL}, success: {SHOW}, error: function (e) {{ alert(e.status); }}}});",
        f"$.ajax({URL}, {{complete: function (r) {{ alert(r.responseJSON.KEY); }}}});",
        f"alert($.ajax({{url: {URL}, async: false}}).responseJSON.KEY);",
        f"$.get({URL}, function (t) {{ alert($.parseJSON(t).KEY); }}, 'text');",
        f"function load(url, then) {{ $.ajax({{url: url, success: then}}); }} load({URL}, {SHOW});",
        f"$.get({URL}, function (d) {{ $.each(d.tags, function (i, tag) {{ alert(tag.KEY); }}); }});",
        f"$.get({URL}, function (d) {{ $.each(d.owners, function (i, o) {{ alert(o.age + d.KEY); }}); }});",
        f"{OPEN} x.onload = function () {{ var d = JSON.parse(x.responseText); alert(d.KEY); }}; x.send();",
        f"function f() {{ {OPEN} x.onload = function () {{ alert(JSON.parse(this.response).KEY); }}; }} f();",
        f"{OPEN} x.responseType = 'json'; x.addEventListener('load', (e) => alert(e.target.response.KEY));",
        f"{OPEN} x.send(); alert(JSON.parse(x.responseText).KEY);",
        f"{OPEN} x.onreadystatechange = () => {{ const d = JSON.parse(x.responseText);"
        " if (x.status === 200) { alert(d.KEY); } else { alert(d.reason); } };",
        "function load(url, then) { const r = new XMLHttpRequest(); r.open('GET', url);"
        f" r.onload = () => then(JSON.parse(r.responseText)); r.send(); }} load({URL}, {SHOW});",
    ],
)
@pytest.mark.parametrize(("key", "expected"), [("unread", []), ("unseen", ["field-drift"])])
def test_a_reply_is_checked(tmp_path, script, key, expected):
    report = checked(tmp_path, script.replace("KEY", key))
    assert (codes(report), report.summary["typed_calls"]) == (expected, 1)


@pytest.mark.parametrize(
    ("script", "typed"),
    [
        (f"$.get({URL}, {{}}, drawnElsewhere);", 0),
        (f"$.get({URL}).done(function (d) {{ chart.draw(d); }});", 0),
        (f"$.ajax({{url: {URL}, dataFilter: unwrap, success: {SHOW}}});", 0),
        (f"{OPEN} x.onload = drawnElsewhere;", 0),
        (f"{OPEN} x.onload = () => chart.draw(x.responseText);", 0),
        (f"{OPEN} x.onload = () => alert(JSON.parse(x.responseText).KEY); x.open('GET', other);", 0),
        (f"$.get({URL}, function (d) {{ location.reload(); }});", 1),
        (f"{OPEN} x.onload = () => location.reload(); x.send();", 1),
    ],
)
def test_a_call_whose_reply_is_lost_is_not_typed(tmp_path, script, typed):
    report = checked(tmp_path, script)
    assert (codes(report), report.summary["typed_calls"]) == ([], typed)


@pytest.mark.parametrize(
    "comment",
    [
        '{% comment "old" %}\nCODE {{ x }}\n{% endcomment %}',
        "{# CODE #}",
        "{#CODE#}",
        "{{!-- {{x}} CODE --}}",
        "{{! CODE }}",
        "{{- /* {{ .X }} CODE */ -}}",
        "<%# CODE %>",
        "<% /* %> CODE <% */ %>",
    ],
)
def test_the_comments_of_a_template_are_skipped(tmp_path, comment):
    script = f"{comment.replace('CODE', GONE)} fetch({URL});"
    report = checked(tmp_path, script, comment.replace("CODE", f"<script>{GONE}</script>"))
    assert (codes(report), report.summary["calls"]) == ([], 1)


def test_a_selector_starts_no_comment(tmp_path):
    report = checked(tmp_path, f"fetch({URL}); {GONE} {{# old #}}", "<style>@media print{#a{top:0}}</style>")
    assert codes(report) == ["missing-endpoint"]


@pytest.mark.parametrize(
    ("opened", "later"),
    [
        ("var a = {{ user ;", "var b = {{ other }};"),
        ("var a = {{ user", "send({a: {b: 1}});"),
        ("var a = {{ user };", ""),
        ("{% if user", "{% endif %}"),
        ("var a = <%= user ;", "var b = <%= other %>;"),
        ("{# old", "{# older #}"),
    ],
)
def test_a_tag_that_is_left_open_is_unreadable(tmp_path, opened, later):
    report = checked(tmp_path, f"fetch({URL});\n{opened}\n{GONE}\n{later}")
    assert [one.locations[0].line for one in report.findings if one.code == "unreadable"] == [4]


def test_braces_that_open_no_tag_are_sound(tmp_path):
    script = f'var a = {{{{ f({{"b": {{"c": ";"}}}}) }}}};\nvar start = "{{{{";\nfetch({URL}); /* {{% */'
    assert codes(checked(tmp_path, script)) == []


@pytest.mark.parametrize(
    "script",
    [
        '$.get($SCRIPT_ROOT + "/api/gone");',
        '$SCRIPT_ROOT = {{ request.script_root|tojson }}; $.get($SCRIPT_ROOT + "/api/gone");',
        "const root = {{ request.script_root|tojson }}; fetch(`${root}/api/gone`);",
        'fetch("{{ request.script_root }}/api/gone");',
        'fetch(ROOT + "/api/gone"); fetch(ROOT + "/api/stats");',
    ],
)
def test_the_root_of_the_application_is_its_own_server(tmp_path, script):
    assert codes(checked(tmp_path, f"fetch({URL}); {script}")) == ["missing-endpoint"]
