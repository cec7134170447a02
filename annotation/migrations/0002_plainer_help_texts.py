from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='ruling',
            name='replaced',
            field=models.JSONField(help_text='Labels.settled as it was before, to restore if the ruling is withdrawn.'),
        ),
        migrations.AlterField(
            model_name='text',
            name='lot',
            field=models.FloatField(help_text='A random number from 0 to 1. Low ones put the text in the random share.'),
        ),
        migrations.AlterField(
            model_name='text',
            name='open_at',
            field=models.FloatField(help_text='The Unix time from which it may be given out. Empty if nobody more is needed.', null=True),
        ),
        migrations.AlterField(
            model_name='text',
            name='random',
            field=models.BooleanField(default=True, help_text='Whether it was chosen at random, and not by a model.'),
        ),
        migrations.AlterField(
            model_name='text',
            name='settled',
            field=models.BooleanField(default=False, help_text='Whether a ruling or imported labels decided every area then current.'),
        ),
        migrations.AlterField(
            model_name='text',
            name='turn',
            field=models.FloatField(help_text='The order of giving out, lowest first: 0 to 1 if new, below 0 once started.'),
        ),
        migrations.AlterField(
            model_name='text',
            name='usable',
            field=models.BooleanField(help_text='A copy of Release.usable, so that the next-text query can use one index.'),
        ),
    ]
