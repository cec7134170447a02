from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("desk", "0012_remove_case_service"),
    ]

    operations = [
        migrations.AddField(
            model_name="deadline",
            name="added_at",
            field=models.DateTimeField(
                help_text="When its words came, if they came later.", null=True
            ),
        ),
        migrations.AddField(
            model_name="runninglimit",
            name="added_at",
            field=models.DateTimeField(
                help_text="When its words came, if they came later.", null=True
            ),
        ),
    ]
