from django.db import migrations


class Migration(migrations.Migration):
    # The desk's migration reads the status.
    dependencies = [("intake", "0002_steps"), ("desk", "0003_pipeline")]
    operations = [
        migrations.RemoveIndex(model_name="request", name="request_queue"),
        migrations.RemoveField(model_name="request", name="status"),
    ]
