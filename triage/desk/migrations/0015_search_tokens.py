import django.db.models.deletion
from django.db import migrations, models

import triage.desk.models.search

ADD = "INSERT INTO desk_search(rowid, tokens) VALUES (new.request_id, new.tokens);"
REMOVE = (
    "INSERT INTO desk_search(desk_search, rowid, tokens) "
    "VALUES ('delete', old.request_id, old.tokens);"
)
STATEMENTS = {
    "sqlite": [
        "DROP TABLE desk_search",
        "CREATE VIRTUAL TABLE desk_search USING fts5(tokens, content='desk_searchentry', "
        "content_rowid='request_id', tokenize='ascii', detail=none, columnsize=0)",
        f"CREATE TRIGGER desk_search_add AFTER INSERT ON desk_searchentry BEGIN {ADD} END",
        f"CREATE TRIGGER desk_search_remove AFTER DELETE ON desk_searchentry BEGIN {REMOVE} END",
    ],
    "postgresql": [
        "DROP INDEX desk_search",
        # Every search reads the whole of the pending list, so it is kept short.
        "CREATE INDEX desk_search ON desk_searchentry USING gin (tokens) "
        "WITH (gin_pending_list_limit = 1024)",
    ],
}


def replace_index(apps, editor):
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("desk", "0014_follow_up_questions"), ("intake", "0006_contact_and_groups")]
    operations = [
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="intake.request",
                    ),
                ),
                ("tokens", triage.desk.models.search.TokensField()),
            ],
        ),
        migrations.RunPython(replace_index),
    ]
