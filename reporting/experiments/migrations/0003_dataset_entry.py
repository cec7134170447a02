from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("experiments", "0002_commands_hold_jobs")]

    operations = [
        # Named first, so that the rename leaves the table as it is.
        migrations.AlterModelTable("Entry", "experiments_entry"),
        migrations.RenameModel("Entry", "DatasetEntry"),
    ]
