from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("desk", "0011_keep_referrals")]

    operations = [migrations.RemoveField(model_name="case", name="service")]
