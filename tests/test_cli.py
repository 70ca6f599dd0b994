import json
import subprocess
import sys

import pytest


def test_help_imports_nothing_heavy():
    check = "import sys, indexer.cli; print({'numpy', 'psycopg', 'sqlalchemy', 'lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_an_error_is_one_line_and_a_failure(index, tmp_path):
    (tmp_path / "empty.xml").touch()
    command = [sys.executable, "-m", "indexer", "--database", index.database.url, "load", tmp_path / "empty.xml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", f"indexer: {tmp_path}/empty.xml: the file is empty\n")


@pytest.mark.parametrize(
    "content",
    [
        'id,title,abstract\na,Asthma,"wheeze, airway"\nb,,\n',
        "My list\n\nID;Title;Abstract\r\n;;\r\na;Asthma;wheeze, airway\r\nb;;\r\n",
        '{"id": "a", "title": "Asthma", "abstract": "wheeze, airway"}\n\n{"id": "b", "title": null}\n',
    ],
)
def test_sql_command_line_and_python_agree(trained, cli, content):
    first, second = map(
        json.loads, cli(trained, "suggest", "-", "--format", "jsonl", stdin=content).stdout.splitlines()
    )
    in_sql = trained.sql("SELECT ui, name, score FROM medline.suggest_mesh('Asthma', 'wheeze, airway')")
    assert [(h["ui"], h["name"], h["score"]) for h in first["headings"]] == in_sql != []
    assert [(h.ui, h.name, h.score) for h in trained.suggest("Asthma", "wheeze, airway")] == in_sql
    assert first["id"] == "a"
    assert second == {"id": "b", "headings": [], "note": "it has neither a title nor an abstract"}


def test_a_text_that_is_not_biomedical_is_doubted(trained, cli):
    assert "does not seem to be biomedical" in cli(trained, "suggest", "--text", "The sonnets of Petrarch").stderr
    assert not cli(trained, "suggest", "--text", "Asthma wheeze airway").stderr


def test_text_stays_text_in_every_layout(index, cli):
    query = "SELECT '=1+1' AS a, E'[bold]x\\x1b' AS b, -2 AS c"
    assert cli(index, "sql", query, "--format", "csv").stdout.splitlines()[1] == "'=1+1,[bold]x\x1b,-2"
    assert json.loads(cli(index, "sql", query, "--format", "json").stdout) == [
        {"a": "=1+1", "b": "[bold]x\x1b", "c": -2}
    ]
    assert cli(index, "sql", query).stdout.splitlines()[2].split() == ["=1+1", "[bold]x", "-2"]
    assert cli(index, "sql", "SELECT round(1.5, 2) AS rounded").stdout.splitlines()[2] == "   1.50"
