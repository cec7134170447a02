from django.db import migrations, models


class Migration(migrations.Migration):
    """Renames a field, and leaves its column as it is."""

    dependencies = [("learning", "0001_initial")]

    operations = [
        migrations.AlterField(
            "modelversion",
            "starter",
            models.BooleanField(
                db_column="starter",
                default=False,
                help_text="Made by itself, from the areas alone, for want of another.",
            ),
        ),
        migrations.RenameField("modelversion", "starter", "day_one"),
    ]
