from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('guidance', '0003_reading_accessor'),
    ]

    operations = [
        migrations.AddField(
            model_name='entry',
            name='public',
            field=models.BooleanField(db_default=False, default=False, help_text='Someone whose story it clearly fits sees all of it once they have sent the public form, as information and not advice.', verbose_name='fit for the public'),
        ),
        migrations.AddField(
            model_name='reading',
            name='clear',
            field=models.BooleanField(db_default=False, help_text='The best of them clearly fits.'),
        ),
    ]
