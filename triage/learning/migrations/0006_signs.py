from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('learning', '0005_uncompared_versions'),
    ]

    operations = [
        migrations.AddField(
            model_name='modelversion',
            name='signs',
            field=models.JSONField(db_default={}, default=dict, help_text='Which stories changed in the counterfactual test.'),
        ),
    ]
