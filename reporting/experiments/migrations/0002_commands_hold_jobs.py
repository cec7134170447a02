"""A command that runs an experiment holds a job, which has a claim and a heartbeat of its own.

An experiment that a command of 0.1.0 was running has no jobs, so without these columns it is
stopped. It keeps its finished folds, and can be carried on.
"""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("experiments", "0001_initial")]

    operations = [
        migrations.RemoveField(model_name="experiment", name="claim"),
        migrations.RemoveField(model_name="experiment", name="heartbeat_at"),
    ]
