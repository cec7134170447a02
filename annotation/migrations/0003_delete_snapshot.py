from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_plainer_help_texts")]

    operations = [migrations.DeleteModel(name="Snapshot")]
