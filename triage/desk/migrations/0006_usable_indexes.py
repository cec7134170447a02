from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('desk', '0005_grade_cases'),
        ('intake', '0004_translation'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='case',
            name='case_to_place',
        ),
        migrations.RemoveIndex(
            model_name='case',
            name='case_now',
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('place_on__isnull', False)), fields=['place_on'], name='case_to_place'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('now_since__isnull', False)), fields=['now_since'], name='case_now'),
        ),
    ]
