from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('desk', '0016_index_again'),
        ('intake', '0011_interpreter_line_abroad'),
    ]

    operations = [
        migrations.AddField(
            model_name='service',
            name='groups',
            field=models.ManyToManyField(blank=True, help_text='Tick any that it is meant for. Tick none if it is for everyone.', related_name='+', to='intake.group'),
        ),
        migrations.AddField(
            model_name='service',
            name='languages',
            field=models.CharField(blank=True, db_default='', default='', help_text='Besides English, such as Vietnamese, Arabic, Auslan.', max_length=1000, verbose_name='languages spoken'),
        ),
        migrations.AddField(
            model_name='service',
            name='postcodes',
            field=models.TextField(blank=True, db_default='', default='', help_text='Such as 3000-3207, 3350. Leave it empty if it serves everywhere.', max_length=10000, verbose_name='postcodes served'),
        ),
        migrations.AlterField(
            model_name='service',
            name='contact',
            field=models.CharField(help_text='A phone number, address or website.', max_length=500, verbose_name='how to reach it'),
        ),
    ]
